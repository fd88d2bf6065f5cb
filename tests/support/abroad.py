"""Bots that have several languages, and one whole conversation in each."""

import shutil

from supportbot.system import paths

LANGUAGES = ["vi", "zh", "es", "de"]
CODE = object()  # Stands for the code that was just mailed.
THREE_DESKS = {
    "vi": ["Tôi bị tính phí hai lần", "dana@example.com", CODE, "Vâng", "Ứng dụng của tôi cứ bị văng", "iPhone",
           "có, được rồi", "Tôi muốn đổi email thành dana@work.example", "Vâng"],
    "zh": ["我被重复扣费了", "dana@example.com", CODE, "是的", "应用一直闪退", "iPhone",
           "好了，解决了", "我想把邮箱改成dana@work.example", "是的"],
    "es": ["Me han cobrado dos veces", "dana@example.com", CODE, "Sí", "La aplicación se cierra sola", "iPhone",
           "sí, ya funciona", "Quiero cambiar mi correo a dana@work.example", "Sí"],
    "de": ["Mir wurde doppelt abgebucht", "dana@example.com", CODE, "Ja", "Die App stürzt ständig ab", "iPhone",
           "ja, geht wieder", "Ich möchte meine E-Mail-Adresse zu dana@work.example ändern", "Ja"],
}  # fmt: skip


def translated_copy(target, source=paths.DEMO_FLOWS, languages=LANGUAGES, settings=""):
    shutil.copytree(source, target)
    with (target / "bot.yaml").open("a", encoding="utf-8") as file:
        file.write(f"languages: [en, {', '.join(languages)}]\n{settings}")
    return target
