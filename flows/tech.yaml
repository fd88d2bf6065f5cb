description: Crashes, errors, slowness, sync and installing.
instructions: Give one step at a time, and ask whether it helped. File a ticket when the steps run out.
sees: [name]
examples:
  - I have a technical problem
  - I need tech support
  - I'm having trouble with your website
  - something is wrong with the app
  - the site is giving me problems
  - the software is not working

fields:
  device:
    type: choice
    choices:
      iPhone: [iOS]
      iPad: []
      Android: [Samsung, Pixel, Galaxy]
      Windows: [PC]
      Mac: [MacBook, macOS, iMac]
      Linux: [Ubuntu, Fedora, Debian]
      Browser: [Chrome, Firefox, Safari, Edge, web]
    ask: "Which device is this on: iPhone, iPad, Android, Windows, Mac, Linux or a browser?"
    why: The fix is different on each.
  error_message: {per: task, ask: "What does the error message say?", why: It tells our engineers where to look.}
  topic: {per: task, from: steps}

actions:
  service_status: {python: "supportbot.demo.tech:service_status", read_only: true}
  file_ticket:
    python: supportbot.demo.tech:file_ticket
    requires: identity
    inputs: [topic, device]
    idempotent: true
    confirm: false

services:
  outage:
    description: Whether there is an incident on our side.
    result:
      incident: {type: text, optional: true}
    steps:
      - run: service_status

intents:
  crash:
    description: The app crashes or freezes.
    examples:
      - the app keeps crashing
      - my app crashed
      - it closes by itself as soon as I launch it
      - the app freezes
      - the program quits unexpectedly
      - it won't open at all
      - the app hangs and I have to force quit
      - it crashes whenever I attach a photo
      - I just get a white screen at startup
      - since the update it shuts down all the time
      - the app is not responding on my iPhone
      - I tap the icon, see the logo, and I'm back on the home screen
      - ctd on launch
      - the application is close alone when I am writing
      - The program terminates without warning several times a day.
      - it all goes still and nothing I press does anything until I switch off
      - this garbage just died on me again mid-sentence
      - I pasted a long table and the whole window vanished
      - app keeps dying
      - it locks up solid and I have to kill it in Task Manager
      - it force closes over and over, every time I start it
      - it boots me out to the desktop after a few seconds
      - frozen again
    steps:
      - &device {collect: device, if_declined: []}
      - say: >-
          Sorry about that. {% if device == 'Browser' %}Please clear the site data for larkspur.example, then reload the page.
          {%- elif device in ('iPhone', 'iPad', 'Android') %}Please update Larkspur from the
          {{ 'Play Store' if device == 'Android' else 'App Store' }}, then restart your {{ 'phone' if device == 'Android' else device }}.
          {%- else %}Please hold Shift while you open Larkspur, which starts it without plug-ins.{% endif %}
      - ask: Did that help?
        then: &solved
          - say: I'm glad that's sorted.
        else:
          - set: {topic: The app crashes}
          - &ticket {run: file_ticket}
          - &filed
            say: >-
              {% if file_ticket.already_open %}I'm sorry it's still happening. Ticket {{ file_ticket.ticket }} already covers this,
              so there's no need for another. An engineer will email you about it.
              {%- else %}I've filed ticket {{ file_ticket.ticket }}. An engineer will email you within one working day.{% endif %}

  error:
    description: An error message appears.
    examples:
      - I'm getting an error
      - an error message pops up
      - it says something went wrong
      - I keep seeing error 500
      - what does this error code mean
      - it throws an error when I save a note
      - export fails with a warning
      - I get an unexpected error on Windows
      - err 403
      - a red box comes up with some numbers in it
      - it show me message of failure and a code, what is mean
      - An alert reading "operation could not be completed" appears on each attempt.
      - a little window says I've done something invalid, and I don't know what I did
      - same bloody popup about a database exception every five minutes
      - I tried to move a note and got told "request failed"
      - it says library corrupted
      - getting some weird warning w/ a long hex code
      - there's a banner across the top saying unable to save changes
      - every morning I'm greeted by a dialog about an unknown problem
      - it spits out a stack trace at me
      - keeps saying oops, try again later
      - I have a screenshot of the fault message it gives me
      - what is a null reference and why is your app telling me about it
    steps:
      - *device
      - {collect: error_message, if_declined: []}
      - say: Please choose Settings, then Help, then Repair library. That clears most errors, and won't harm your notes.
      - ask: Did that help?
        then: *solved
        else:
          - set: {topic: "Error: {{ error_message or 'text unknown' }}"}
          - *ticket
          - *filed

  slow:
    description: It is slow, or seems to be down.
    examples:
      - everything is really slow
      - the app is lagging
      - pages take forever to load
      - is the service down
      - Larkspur seems to be unreachable
      - are you having an outage
      - your site is crawling today
      - I can't reach the website
      - it keeps timing out
      - the web app is so sluggish that I can't use it
      - it takes a minute to open one note
      - why is your site so slow for me when others are fine
      - the server seems to be offline
      - laggy af
      - I type a word and the letters turn up seconds later
      - I could make a cup of tea in the time it takes to load
      - is only me or the server is not working for everybody
      - We have observed a marked deterioration in response times since Monday.
      - nobody in our office can connect to Larkspur this morning
      - down again?? seriously
      - it used to be snappy and now it's like wading through treacle
      - scrolling stutters and switching notebooks takes ages
      - any known incidents right now
      - it gets there in the end, but oh so slowly
    steps:
      - run: service_status
      - if: service_status.incident
        then:
          - say: "Sorry, the trouble is on our side: {{ service_status.incident }}. We're working on it, and your notes are safe."
        else:
          - *device
          - say: >-
              Our systems are all running normally. Please switch off any VPN, then
              {{ "clear your browser's cache" if device == 'Browser' else 'choose Settings, then Storage, then Clear cache' }}.
          - ask: Did that help?
            then: *solved
            else:
              - set: {topic: Slow or unreachable}
              - *ticket
              - *filed

  sync:
    description: Notes are not syncing.
    examples:
      - my notes aren't syncing
      - sync is stuck
      - changes on my phone don't show up on my laptop
      - my files won't upload
      - I have different versions on two devices
      - some notes are missing on my tablet
      - there's a sync conflict
      - it has been synchronising for hours
      - my latest edits have disappeared
      - I wrote a list at home and it isn't there on my work computer
      - sync borked
      - what I write in the mobile is not appear in the computer
      - Amendments made on one device are not being reflected on the others.
      - the tablet still shows last week's, though I've added plenty on the big computer
      - why can't my phone and laptop ever agree, this is maddening
      - the little cloud icon has a line through it and says changes pending
      - I keep ending up with conflicted copies of the same note
      - I'm back online but what I wrote on the train never reached my desktop
      - iPad and Mac out of step
      - last synced three days ago, it says
      - I deleted it on one device and it's still sitting on the other
      - my devices have stopped talking to each other
      - stuck on waiting to upload
    steps:
      - if: not customer_id
        then:
          - *device
          - if: not email
            then:
              - say: Sync can stop because of something on the account, so I'd like to check yours first. If you'd rather not, just say so.
          - {collect: email, if_declined: []}
          - if: email
            then:
              - verify: identity
      - consult: [billing.standing, account.access]
        optional: true
      - if: access.suspended
        then:
          - say: >-
              There's nothing wrong with your devices: sync is off because your account is suspended
              {%- if standing.overdue %} for the unpaid invoice {{ standing.invoice }} ({{ standing.amount }}).
              It comes back as soon as that is paid, which you can do here by saying "pay my invoice"
              {%- endif %}. Your notes are safe.
        else:
          - *device
          - say: Please check that each device is signed in to the same account, then choose Settings, then Sync, then Sync now.
          - ask: Did that help?
            then: *solved
            else:
              - say: There's one more thing to try. Please sign out and back in. You won't lose anything on the device.
              - ask: Is it working now?
                then: *solved
                else:
                  - set: {topic: Notes do not sync}
                  - *ticket
                  - *filed

  install:
    description: Install or update the app.
    examples:
      - I can't install the app
      - how do I download the desktop app
      - the installer fails
      - setup gets stuck halfway
      - the update won't install
      - how do I get it on my new Mac
      - I need to reinstall the program
      - download link?
      - I've bought a new laptop and need to put Larkspur on it
      - how I can put the application in my telephone
      - Please supply instructions for deploying the desktop client.
      - I've clicked the thing to fetch it and now I don't know how to make it go on
      - third time running this stupid setup and it rolls back every time
      - the store just says pending and never downloads it
      - how do I get the latest version
      - wont instal
      - my Mac refuses to run the dmg that I downloaded
      - it nags me to upgrade the app, but the updater stops at ninety percent
      - where's the apk
      - IT wiped my machine and I have to set the program up from scratch
      - walk me through getting it onto my tablet
      - the setup wizard quits before it has finished copying files
      - need a clean reinstall, what are the steps
    steps:
      - *device
      - say: >-
          {% if device == 'Browser' %}There's nothing to install: just open larkspur.example/app.
          {%- elif device in ('iPhone', 'iPad', 'Android') %}Please check that you have 500 MB free, then get Larkspur from the
          {{ 'Play Store' if device == 'Android' else 'App Store' }}.
          {%- else %}Please remove any older version, then run the latest installer from larkspur.example/download.{% endif %}
      - ask: Did that work?
        then: *solved
        else:
          - set: {topic: Can't install}
          - *ticket
          - *filed

  broken_feature:
    description: A page or feature doesn't work.
    examples:
      - search finds nothing
      - the search gives me the wrong results
      - the search box just spins
      - nothing happens when I click the button
      - the checkout page is stuck
      - things I add don't appear in my basket
      - the shopping cart stays empty
      - the page doesn't refresh after I make a change
      - images are not showing
      - a link on your site is broken
      - I found a bug
      - when I look something up I get irrelevant matches
      - the loading wheel goes round and round for ever
      - the quantity in my cart never changes
      - I can't finish buying because the basket doesn't update
      - all I ever get is a spinner
      - the results have nothing to do with what I searched for
      - notifications stopped working
      - the layout is all messed up
      - bold button does nothing
      - I tick a checkbox and it unticks itself
      - the reminder is not ring any more, before it was working
      - The tag filter has ceased to function as intended.
      - I press the little printer picture and nothing whatever comes out
      - the rest of the app is fine, but drag and drop is totally busted
      - who broke the share button, it's been greyed out all week
      - sidebar glitchy since the update
    steps:
      - *device
      - say: >-
          Sorry, that shouldn't happen. Please {{ 'try a private window, which rules out extensions and old cookies' if device == 'Browser'
          else 'sign out, close Larkspur completely and sign in again' }}.
      - ask: Did that help?
        then: *solved
        else:
          - set: {topic: A feature does not work}
          - *ticket
          - *filed
