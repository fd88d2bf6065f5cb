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
    confirm: Let's make your account safe. Shall I sign you out on every device and send you a link for a new password?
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
      - pw reset pls
      - I typed every combination I can think of and none of them gets me in
      - my grandson set this up for me and I never knew the secret word
      - I am not remember the passcode, how to make new one
      - the reset link had expired by the time I clicked it
      - my browser used to fill it in for me and now the box is empty
      - Kindly advise how I may have a new password issued.
      - cant login
      - why the hell does it say incorrect when I know I typed it right
      - back from six months abroad and I'm stuck at the sign-in screen
      - got it wrong three times and now I'm told to try again later
      - I've had the same password for years and would like a stronger one
      - I can't get into my notes at all
      - why won't it let me into my own account
      - it won't take my email and password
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
      - username?
      - forgot my handle
      - I know the password, it's the box above it that I can't fill in
      - what did I call myself when I signed up
      - which is my name for enter in the account, I forget it
      - the form wants a user ID and I haven't the foggiest what mine is
      - I should be grateful if you would confirm the username assigned to me.
      - whats my login id
      - was my screen name my initials or my whole surname
      - my daughter picked a sign-in name for me and I've mislaid the slip of paper
      - just tell me the damn username, I've guessed five already
      - a colleague asked for my Larkspur handle and I have no clue
      - can you look up the account nickname that goes with my email
      - my password manager saved the password but left the user field blank
      - need usrname reminder
      - how is my login name spelled, with a dot or without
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
      - whose name is this account under
      - did I ever give you my mobile number
      - I can't recall whether I registered with my work or my home address
      - info on file?
      - just checking what you've got down for me, no need to alter anything
      - Please confirm the contact information currently held in your records.
      - I want see my personal datas in the account
      - would you be a dear and read out the telephone number you have for me
      - where are you sending my mail
      - view acct details
      - is the account registered to me or to my husband
      - I have a right to know what you people have on file about me
      - how is my surname spelled in your system
      - before I go travelling I'd like to check that my contact info is current
      - wat number is linked to my acct
      - let me see my registration details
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
      - it takes my password and then wants six digits that I don't have
      - 2fa not working
      - I wiped my mobile and the app that makes the little numbers is empty now
      - otp keeps getting rejected
      - the second step of login ask a code but my old telephone is broken
      - Google Authenticator didn't carry over to my new handset
      - I request that the additional verification step be removed from my sign-in.
      - I'm sick of typing a stupid code every single time I log in
      - can I add an extra layer of protection on top of my password
      - enable mfa
      - after my password it asks for a number from some gadget, and I've no such thing
      - my security key snapped and I never printed the recovery codes
      - Authy codes always come up as invalid
      - the sign-in code goes to a handset that I no longer own
      - the digits for logging in still appear on my previous mobile
      - I swapped phones and the verification codes stayed behind on the old one
    steps:
      - verify: identity
      - run: profile
      - if: profile.two_factor
        then:
          - say: Two-factor is on for your account. If that's how you want it, just say no to this.
          - run: reset_two_factor
          - say: Two-factor is off. Once you're in, please turn it back on under Settings, then Security.
        else:
          - say: Two-factor isn't turned on for your account, so your password is all you need. You can turn it on under Settings, then Security.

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
      - there are notes in here that I never wrote
      - my ex still gets in and reads everything
      - got pwned, help
      - I had an alert about a new device, and it isn't one of mine
      - some stranger is enter in my account without my permit
      - a man rang saying he was from Larkspur and I'm afraid I gave him my password
      - I have reason to believe that an unauthorised party has accessed my account.
      - get this creep out of my account right now
      - my laptop was nicked on the train while I was still signed in
      - acct hijacked
      - the email on my profile was swapped overnight and it wasn't me
      - my credentials turned up in a data leak
      - I left myself logged in on a library computer, can you kick that session off
      - friends are getting spam invitations from me that I didn't send
    steps:
      - verify: identity
      - run: secure_account
      - say: >-
          Every device is signed out, and a link for a new password is on its way to {{ email }}.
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
      - paid, still suspended
      - but I already paid
      - I have paid, let me in
      - the money left my bank on Monday yet the app says my subscription has lapsed
      - I already make the payment but account is not open still
      - what am I paying you for if you won't let me in
      - Although the invoice was settled in full, access has not been restored.
      - I have the receipt right here and it's still showing me the paywall
      - my son paid the bill for me last week and the screen still says it's blocked
      - payed up n still cant get in wtf
      - how long after paying until you unfreeze my account, it's been two days
      - I cleared the overdue amount and the suspension banner hasn't gone
      - card was charged but no access
      - our finance team paid and the whole office is still shut out
      - I don't owe you a penny, so why am I still barred
      - it keeps telling me to pay before I can continue, but I just did
      - renewal confirmed by email, account still disabled
    steps:
      - verify: identity
      - {consult: investigate, optional: true}
      - if: not investigate
        then:
          - consult: billing.standing
      - if: investigate.cause == "unpaid_invoice" or standing.overdue
        then:
          - say: I'm sorry you're locked out. Our records still show an unpaid invoice, so let's take a look.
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
      - new email addy
      - my university inbox shuts down when I graduate, so I need another on the account
      - I made a typo in my email when I registered
      - I want put other mail for my account, the old I not use
      - Please amend your records to show my new e-mail address.
      - stop writing to my old mailbox and use the new one instead
      - my nephew has got me a different electronic mail and I'd like you to use that
      - swap email on acct
      - our company changed its domain, so my address ends differently now
      - how many times do I have to ask you to fix my email
      - I'd rather sign in with my private mailbox than the office one
      - can your messages go to a different inbox from now on
      - I'm ditching my mail provider and need my login moved over
      - edit e-mail
      - the address you mail me at is about to stop existing
      - move my login over to this address
    steps:
      - verify: identity
      - collect: new_email
      - if: new_email == email
        then:
          - say: That's already the address on your account.
        else:
          - run: change_email
          - set: {email: "{{ new_email }}"}
          - say: Done. Your email address is now {{ new_email }}, and I've sent a notice to the old one.

  change_name:
    description: Change your name.
    examples:
      - update my name
      - my name is misspelled on my profile
      - I got married and have a new surname
      - correct the account holder's name
      - you have my last name wrong
      - please change my name to this
      - name change
      - I've gone back to my maiden name since the divorce
      - it calls me Jon but there should be an h in it
      - my first and last names are the wrong way round
      - my family name is write wrong, please to correct
      - Following a deed poll, I ask that my account reflect my new legal name.
      - I've transitioned and don't want to see my deadname in the app
      - fix typo in surname pls
      - you keep getting my name wrong and it's insulting
      - everybody has called me Peggy for seventy years, could you put that instead of Margaret
      - I signed up under a joke name and now clients can see it
      - how do I edit the display name that my teammates see
      - add my middle name to the profile
      - the accent is missing from my first name
      - we double-barrelled after the wedding and my profile still has just the one
      - I go by something else now, can you rename me
      - autocorrect mangled what I'm called when I registered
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
      - got a new number, update it pls
      - I switched carriers and couldn't keep my digits
      - the number you have is my old work mobile, which I've handed back
      - I change my SIM and now is other number
      - Please note that my contact telephone number has changed.
      - we've had the landline taken out, so you'd better put down my mobile
      - edit ph no
      - update my phone on the account
      - set my phone to this one
      - I moved to Spain and need a Spanish number on my profile
      - two digits of my cell are the wrong way round
      - that's my ex's number on my account, get it off and put mine on
      - the country code on my mobile is incorrect
      - where do I enter a different phone number
      - you'd reach a stranger if you rang the number on file, let me give you the right one
      - swap my mob number
      - I left the phone field blank at sign-up and want to fill it in
      - my area code has changed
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
      - nuke my acct
      - I want no trace of me left on your servers
      - not just the subscription, I want the whole account gone
      - please to eliminate my user and all datas for always
      - Under Article 17 I require the erasure of all personal information concerning me.
      - I'm too old for all this, please strike me off your books and destroy what you have
      - I'm done with you people, delete everything
      - I made this profile by accident and would like it removed
      - account deletion
      - I've exported what I need, so you can destroy the rest along with my login
      - how do I get rid of my Larkspur profile altogether
      - I'm cleaning up my digital footprint and this one has to go
      - shut the account down and purge my notes
      - CCPA request to delete my information
      - deregister me completely
    steps:
      - verify: identity
      - run: erase_account
      - say: Your account is closed and your data is erased. Thank you for using Larkspur.
