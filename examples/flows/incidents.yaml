name: incidents
description: The open incidents of a service whose status page is run by Statuspage. Quiet if there are none.
parameters:
  host: {type: string, default: www.githubstatus.com, description: "The status page's host, like discordstatus.com"}
  impacts: {type: list, default: [minor, major, critical], description: "Which to tell of. There is also none."}
steps:
  - id: status
    tool: fetch
    with:
      url: https://{{ host }}/api/v2/incidents/unresolved.json
output: |
  {%- for incident in steps.status.incidents -%}
    {%- if impacts contains incident.impact -%}
  **{{ steps.status.page.name }}: [{{ incident.name }}]({{ incident.shortlink | default: steps.status.page.url }})**
  {{ incident.impact | capitalize }}, {{ incident.status }}, since {{ incident.created_at | date: '%a %H:%M' }}
  > {{ incident.incident_updates[0].body | default: 'No update yet.' | strip_html | truncate: 300 }}

  {% endif -%}
  {%- endfor %}
