# whenbot import examples/team.yaml
- name: standup
  when: every weekday at 9:25am
  zone: Europe/Berlin
  to: terminal:#eng
  text: Standup in 5
  replace-previous: true

- name: retro
  description: Ask in the team channel before moving this.
  when: every other Friday at 3pm
  zone: Europe/Berlin
  to: terminal:#eng
  heads-up: 1 hour
  text: |
    Retro time. Bring:
    - one thing that went well
    - one thing to change

- name: site-down
  when: every 5 minutes
  to: terminal:#incidents
  settings: when https://example.com is down
