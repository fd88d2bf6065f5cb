description: During an incident, tech says so instead of troubleshooting.
turns:
  - say: Is Larkspur down? Nothing loads
    results:
      service_status: {incident: Our database is being restarted}
    expect: {owner: tech, asking: nothing, says: being restarted}
