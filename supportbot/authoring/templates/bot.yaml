# yaml-language-server: $schema=.schema/bot.json
version: 1

# Customers are greeted in this name, and it keeps this bot's stored conversations apart from another's.
company: $company

# Fields that several specialists use.
fields:
  name: {type: name, ask: "What's your name?"}
  email: {type: email, label: email address, ask: "What's your email address?"}
