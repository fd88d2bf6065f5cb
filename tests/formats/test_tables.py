import pytest

from supportbot.errors import SupportbotError
from supportbot.formats import tables
from supportbot.formats.tables import read_rows

CLEAN = [{"text": "Hi, my café bill is wrong", "intent": "bill"}, {"text": "it broke; help", "intent": "fault"}]


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, required=("text", "intent"), optional=()):
        file = tmp_path / "rows.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(file, required, optional))

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        'text,intent\n"Hi, my café bill is wrong",bill\nit broke; help,fault',
        'text;intent\nHi, my café bill is wrong;bill\n"it broke; help";fault\n',
        "text\tintent\rHi, my café bill is wrong\tbill\rit broke; help\tfault\r",
        '\ufeffsep=;\r\ntext;intent\r\nHi, my café bill is wrong;bill\r\n"it broke; help";fault\r\n',
        ' Label , MESSAGE \nbill , "Hi, my café\xa0bill is wrong"\nfault, it broke; help \n',
        'Message,,\n,,\ntext,intent,\n\n"Hi, my café bill is wrong",bill,\n,,\nit broke; help,fault,\n',
        ',text,category,intent\n0,"Hi, my café bill is wrong",x,bill\n1,it broke; help,y,fault\n',
        '```csv\ntext,intent\n"Hi, my café bill is wrong",bill\ntext,intent\nit broke; help,fault\n```\n',
    ],
    ids=["comma", "semicolon", "tab", "excel", "synonyms", "title and padding", "other columns", "pasted"],
)
def test_every_way_of_saving_gives_the_same_rows(read, content):
    assert read(content) == CLEAN


def test_a_single_column_keeps_its_commas(read):
    rows = read('Utterance\nwell, it broke; help\n"one, ""two"""\n', ["text"], ["intent"])
    assert rows == [{"text": "well, it broke; help", "intent": ""}, {"text": 'one, "two"', "intent": ""}]


def test_a_row_knows_the_line_on_which_it_starts(read):
    rows = read(
        'Export\nChat ID,Role,Body\n7,agent,"two\nlines"\n\n7,customer\n', ["conversation_id", "speaker", "text"]
    )
    assert [(row.line, row["speaker"], row["text"]) for row in rows] == [
        (3, "agent", "two\nlines"),
        (6, "customer", ""),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "rows.csv: the file is empty"),
        ("Export\ntext,colour\nhi,red\n", "rows.csv:2: there is no intent column in 'text,colour'"),
        ("text,label,category\n", "rows.csv:1: 'label' and 'category' could each be the intent column"),
        ("text,intent\nfine,a\nhi, there,b\n", "rows.csv:3: the row has 3 cells and the header has 2"),
        ('text,intent\n"open,a\nnext,b\n', "rows.csv:2: a cell opens with a double quote"),
        ("text,intent\n".encode("utf-16"), "rows.csv:1: the file is not UTF-8 .* Save it as"),
        (b"text,intent\n" + b"fine,a\n" * 5000 + b"caf\xe9,b\n", "rows.csv:5002: the file is not UTF-8"),
        ("text,intent\n" + "x" * 200_000, "rows.csv:2: the line is over 100,000 characters"),
    ],
    ids=["empty", "no column", "two columns", "bare comma", "open quote", "utf-16", "latin-1", "long line"],
)
def test_a_file_that_could_be_misread_is_refused_with_the_place_and_cause(read, content, message):
    with pytest.raises(SupportbotError, match=message):
        read(content)


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CHARACTERS", 50)
    with pytest.raises(SupportbotError, match="over 50 characters"):
        read("text,intent\n" + "hello,a\n" * 10)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SupportbotError, match=r"absent\.csv: the file can't be read"):
        list(read_rows(tmp_path / "absent.csv", ["text"]))
