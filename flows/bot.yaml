# Larkspur, the demo company, sells a note-taking app by subscription.
version: 1
company: Larkspur

fields:
  name: {type: name, ask: "What's your name?"}

identity:
  find: {python: "supportbot.demo.accounts:find_customer"}
  send_code: {python: "supportbot.demo.accounts:send_code"}

# To serve more: languages: [en, vi, zh, es, de]. Their translations are in locales/.
backend_texts:
  - paid
  - unpaid
  - refunded
  - "{{ name }} plan"
  - Team training
  - Extra storage
  - Exports were delayed for about an hour
  - "{{ invoice }} is {{ status }}, so there's nothing to refund."
  - There's nothing left to pay on {{ invoice }}.
  - "{{ invoice }} has had its one extension, so I can't move it again."
  - I can't find {{ invoice }} on your account. If you have another number, just send it.
  - That account has been closed, so there's nothing left for me to look up or change.
  - I can't use that address. If you have another, just send it.
  - There's an unpaid invoice on the account, and I can't close it until that is settled.

examples:
  # Things that customers bring here and that no specialist handles. "..." keeps the built-in ones.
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
    # Near to Larkspur's business, but answered by no intent and no article.
    - do you have a public API
    - where are the developer docs for webhooks
    - can I connect it to Slack
    - zapier integration?
    - does it link up with Google Calendar
    - is there a web clipper for saving articles
    - can I write my own plug-in
    - We would like to know whether the product can be self-hosted on our premises.
    - how do I make a table in a note
    - what's the keyboard shortcut for a heading
    - how I can make the letters more big
    - how do I merge two notes into one
    - can I sort my notebooks alphabetically
    - how do I put those little dots in front of a list
    - where do I see the word count
    - how do I pin a note to the top
    - can I write maths formulas in LaTeX
    - are there templates for meeting minutes
    - can I draw with a stylus
    - does it turn handwriting into text
    - can it transcribe what I say out loud
    - is there a spell checker for German
    - is the interface available in Japanese
    - can your AI summarise my notes for me
    - is there a home screen widget
    - you should add a kanban board
    - mind maps when
    - it would be lovely if it could play a little tune when I finish a list
    - what's on your roadmap for next year
    - how do I join the beta programme
    - I hate the new logo, who approved that
    - I'd like to apply for the designer position
    - any summer internships going
    - I sent in my CV last week and have heard nothing
    - I'm a journalist and would like a comment for a story
    - where can I get your press kit
    - who founded the company
    - how many employees does Larkspur have
    - why is it called Larkspur
    - can I buy shares in your firm
    - what is your carbon footprint
    - would you sponsor our podcast
    - do you run an affiliate scheme
    - We offer SEO services that could triple your traffic.
    - is there a user forum or a Discord
    - do you hold webinars or meetups
    - is Obsidian better than you
    - how do I make a pivot table in Excel
    - my printer keeps jamming
    - Netflix is buffering on my telly
    - which laptop should I buy for college
    - what's a good method for taking lecture notes
    - put our tax number on the invoices
    - the invoices need to show the company name and a PO number
    - can you reissue my bills with a different billing address
    - where do I enter a VAT ID
    - we are tax exempt, how do I send you the certificate
    - could you fill in our supplier form
    - I need your W-9
    - we need a signed data processing agreement
    - can I move my billing date to the first of the month
    - can I give someone a subscription as a present
    - can I merge two accounts into one
    - how do I hand the account over to a colleague who replaces me
    - how do I print a note
    - can I set a reminder on a note
    - stop sending me promotional emails
    - unsubscribe me from your newsletter
    - I get too many adverts from you in my inbox
    - the company tax number has to be written on the invoice
    - can you add our VAT number to the invoice
