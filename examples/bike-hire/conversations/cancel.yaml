description: A corrected reference is confirmed anew.
turns:
  - say: I need to cancel my reservation, FW-2014
    expect: {confirms: release}
  - say: No, FW-2041
    expect: {confirms: release, actions: []}
  - say: "Yes"
    results:
      release: {}
    expect:
      actions: {name: release, inputs: {booking: FW-2041}}
