description: Signing in, security and your details.
instructions: Never ask for a password. Treat any sign of a break-in as urgent.
examples:
  - I have a question about my account
  - I need to update my profile
  - change my personal details
  - some of my account information is out of date
  - help with my account settings
  - I need to correct the address you have for me

sees: [name]

fields:
  new_email: {type: email, label: new email address, per: task, ask: "What's the new email address?"}
  new_name: {type: name, per: task, ask: "What should the name be?"}
  new_phone: {type: phone, label: new phone number, per: task, ask: "What's the new phone number?"}

actions:
  profile: {python: "supportbot.demo.accounts:profile", requires: identity, read_only: true}
  mail_reset_link:
    python: supportbot.demo.accounts:mail_reset_link
    requires: identity
    idempotent: true
    confirm: false
  reset_two_factor:
    python: supportbot.demo.accounts:reset_two_factor
    requires: identity
    idempotent: true
    confirm: Shall I turn two-factor off, so that you can sign in and set it up again?
  secure_account:
    python: supportbot.demo.accounts:secure_account
    requires: identity
    idempotent: true
    confirm: Let's lock them out. Shall I sign you out on every device and send you a link for a new password?
  change_email:
    python: supportbot.demo.accounts:change_email
    requires: identity
    inputs: [new_email]
    idempotent: true
    repeatable: true
    confirm: Shall I change your email address to {{ new_email }}?
  change_name:
    python: supportbot.demo.accounts:change_name
    requires: identity
    inputs: [new_name]
    idempotent: true
    repeatable: true
    confirm: Shall I change the name on your account to {{ new_name }}?
  change_phone:
    python: supportbot.demo.accounts:change_phone
    requires: identity
    inputs: [new_phone]
    idempotent: true
    repeatable: true
    confirm: Shall I change your phone number to {{ new_phone }}?
  erase_account:
    python: supportbot.demo.accounts:erase_account
    requires: identity
    idempotent: true
    irreversible: true
    confirm: Do you want me to close your account and erase your notes and details for good? It can't be undone.

services:
  access:
    description: Whether the account is suspended, and whether signing in needs a second factor.
    result: {suspended: yes_no, two_factor: yes_no}
    steps:
      - run: profile
      - return: {suspended: "{{ profile.status == 'suspended' }}"}

  # A supervisor: Claude picks what to consult next, until it can name the cause.
  investigate:
    description: Find out why a customer can't use their account although they say that they have paid.
    instructions: Start with the likeliest cause. If nothing is owed, suspended or down, it is a sign-in problem.
    consults: [access, billing.standing, tech.outage]
    result:
      cause: [unpaid_invoice, outage, sign_in, unknown]
      evidence: {description: One sentence.}

  # A pipeline: `check_note` gets the `draft` of the stage before it.
  handover:
    description: Writes a note for the person who takes over.
    inputs: &case {request: text, findings: any}
    result: {note: text}
    steps:
      - consult: draft_note
      - consult: check_note
  draft_note:
    description: Draft a note for the colleague who takes over, with what is wanted, what is known and what to decide.
    inputs: *case
    result: {draft: {description: At most four sentences.}}
    max_steps: 1
  check_note:
    description: Check the draft against the findings, and return it without anything that they don't show.
    inputs: {findings: any, draft: text}
    result: {note: text}
    max_steps: 1

intents:
  reset_password:
    description: Reset your password, or get back in.
    examples:
      - I've forgotten my password
      - send me a password reset link
      - the password I have is being refused
      - I want to change my password
      - it won't let me log in
      - I'm locked out of my account
      - it says my credentials are wrong
      - I'm unable to sign in
      - no idea what password I chose
      - too many failed login attempts
      - help me regain access to my account
      - I lost my login password and need a new one
    steps:
      - verify: identity
      - run: mail_reset_link
      - say: I've sent a link to {{ email }}. It lets you choose a new password, and unlocks your account too.

  username:
    description: Look up your username.
    examples:
      - what is my username
      - I've forgotten my user name
      - remind me of my login name
      - I don't know which username I registered with
      - I lost my user ID
      - help me recover my username
      - my username has slipped my mind so I can't sign in
    steps:
      - verify: identity
      - run: profile
      - say: Your username is {{ profile.username }}. You can also sign in with your email address.

  my_details:
    description: See the details on your account.
    examples:
      - which email address is on my account
      - what details do you hold for me
      - show me my profile
      - what email do you have on record
      - what phone number have you got on file
      - what information is saved on my profile
      - read me back my contact details
    steps:
      - verify: identity
      - run: profile
      - say: >-
          The account is in the name of {{ profile.name }}, with the email address {{ profile.email }}
          and {{ 'the phone number ' ~ profile.phone if profile.phone else 'no phone number' }}.

  two_factor:
    description: Fix or set up two-factor sign-in.
    examples:
      - I can't get past two-factor authentication
      - my authenticator app is gone
      - the phone with my 2FA codes was stolen
      - I got a new phone and can't get my login codes
      - reset my 2FA
      - the two-step verification text never arrives
      - turn off two factor
      - how do I set up multi-factor authentication
      - I no longer have the mobile that I sign in with
      - I've lost my backup codes
    steps:
      - verify: identity
      - run: profile
      - if: profile.two_factor
        then:
          - run: reset_two_factor
          - say: Two-factor is off. Once you're in, please turn it back on under Settings, then Security.
        else:
          - say: Two-factor is off for your account, so your password is enough. You can turn it on under Settings, then Security.

  hacked:
    description: Secure a hacked account.
    examples:
      - my account was hacked
      - someone else is logged in as me
      - I think my account is compromised
      - there's a sign-in from a country I've never been to
      - somebody changed my password without my permission
      - I see suspicious activity on my account
      - I fell for a phishing email
      - my login details were stolen
      - sign me out on all devices
    steps:
      - verify: identity
      - run: secure_account
      - say: >-
          Every device is signed out, and the link is on its way to {{ email }}.
          Our security team will review recent activity under ticket {{ secure_account.ticket }}.

  paid_but_locked_out:
    description: Get back in after paying.
    examples:
      - I've paid but my account is still locked
      - I settled the bill and still have no access
      - the payment went through and I still cannot use the app
      - you took my money and I still can't get in
      - my account is blocked even though I paid
      - I renewed but I am still locked out
      - still shut out after paying the invoice
      - I paid yesterday and it still will not let me in
    steps:
      - verify: identity
      - {consult: investigate, optional: true}
      - if: not investigate
        then:
          - consult: billing.standing
      - if: investigate.cause == "unpaid_invoice" or standing.overdue
        then:
          - say: It looks as if an invoice is still open on our side.
          - transfer: billing.balance
      - if: investigate.cause == "outage"
        then:
          - transfer: tech.slow
      - if: investigate.cause != "unknown"
        then:
          - ask: Your payments are in order, so this looks like a sign-in problem. Would you like a link to get back in?
            then:
              - transfer: account.reset_password
      - consult: handover
        with: {request: Has paid and is still locked out, findings: "{{ investigate or standing }}"}
        optional: true
      - escalate: paid, and still locked out

  change_email:
    description: Change your email address.
    examples:
      - change my email
      - update the email address on my account
      - I've moved to a new email provider
      - use a different address for my emails
      - switch my login email
      - you've got the wrong email for me
      - please change my e-mail to this one
      - I'm leaving my job and need to move the account to my personal mail
    steps:
      - verify: identity
      - collect: new_email
      - if: new_email == email
        then:
          - say: That's already the address on your account.
        else:
          - run: change_email
          - set: {email: "{{ new_email }}"}
          - say: Done. Your email address is now {{ new_email }}, and I've let the old one know.

  change_name:
    description: Change your name.
    examples:
      - update my name
      - my name is misspelled on my profile
      - I got married and have a new surname
      - correct the account holder's name
      - you have my last name wrong
      - please change my name to this
    steps:
      - verify: identity
      - collect: new_name
      - run: change_name
      - set: {name: "{{ new_name }}"}
      - say: Done. Your account is now in the name of {{ new_name }}.

  change_phone:
    description: Change your phone number.
    examples:
      - update my phone number
      - I have a new mobile number
      - the telephone number on my profile is wrong
      - add a contact number
      - take my old phone off the account
      - please change my number to this
      - replace my old cell number
    steps:
      - verify: identity
      - collect: new_phone
      - run: change_phone
      - say: Done. Your phone number is now {{ new_phone }}.

  close_account:
    description: Close your account and erase your data.
    examples:
      - delete my account
      - I want to close my account for good
      - erase all my personal data
      - remove my profile permanently
      - this is a GDPR erasure request
      - I'd like to be forgotten
      - deactivate my account
      - wipe everything you hold about me
    steps:
      - verify: identity
      - run: erase_account
      - say: Your account is closed and your data is erased. Thank you for having been with us.
