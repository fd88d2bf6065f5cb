description: The third miss in a row offers a person.
turns:
  - say: Good morning
    expect: {owner: triage, asking: nothing}
  - say: Where can I buy a kayak?
    expect: {owner: triage, says: I can help with}
  - say: A kayak, for rivers
  - say: KAYAK
    expect: {confirms: person}
  - say: "yes"
    expect: {owner: human}
