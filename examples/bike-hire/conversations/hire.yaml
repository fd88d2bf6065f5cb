description: A hire, with a question about helmets on the way.
at: 2027-05-03T10:00:00Z
turns:
  - say: Hello, could I rent an electric bike?
    expect: {owner: bookings, asking: day, facts: {bike: e-bike}}
  - say: Do I get a helmet with it?
    expect: {article: Before you ride, asking: day}
  - say: 08/05/2027
    results:
      quote: {free: true, price: 35}
    expect: {asking: name, facts: {day: "2027-05-08"}}
  - say: Priya Raman
    expect: {confirms: reserve, says: £35}
  - say: Yes please
    results:
      reserve: {booking: FW-2041}
    expect: {outcome: done, says: FW-2041}
