name: releases
description: A GitHub project's releases of the last few days. Quiet if there were none.
parameters:
  repo: {type: string, description: "owner/name, like astral-sh/uv"}
  days: {type: integer, default: 7, description: How far back to look. Match it to the schedule.}
steps:
  - id: feed
    tool: fetch
    with:
      url: https://github.com/{{ repo }}/releases.atom
output: |
  {%- assign back = days | times: -1 -%}
  {%- assign since = slot | add_days: back | date: '%s' | plus: 0 -%}
  {%- for item in steps.feed.items -%}
    {%- assign published = item.published | date: '%s' | default: 0 | plus: 0 -%}
    {%- if published > since -%}
  - {{ repo }}: [{{ item.title }}]({{ item.link }}), {{ item.published | date: '%a %d %b' }}
  {% endif -%}
  {%- endfor %}
