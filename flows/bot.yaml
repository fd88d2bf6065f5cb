# Larkspur, the demo company, sells a note-taking app by subscription.
version: 1
company: Larkspur

fields:
  name: {type: name, ask: "What's your name?"}

identity:
  find: {python: "supportbot.demo.accounts:find_customer"}
  send_code: {python: "supportbot.demo.accounts:send_code"}

examples:
  # Things that customers bring here and that no desk handles. "..." keeps the built-in ones.
  off_topic:
    - "..."
    - do you sell branded hoodies
    - what fabric is the sweater made from
    - does this coat come in a larger size
    - are these trainers waterproof
    - can the dress go in the washing machine
    - is the blue backpack in stock
    - how long are the sleeves on that top
    - I'm thinking of getting a pair of trousers and have some questions
    - I'd like some details on an item before I buy it
    - tell me more about one of the things you sell
    - a question about a product in your catalogue
    - does it come with a guarantee
    - where is your nearest shop
    - when will my parcel be delivered
    - are you hiring
    - take me off your marketing mailing list
    - I'd like to pitch a partnership
