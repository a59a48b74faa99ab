name: rain
description: Today's forecast from Open-Meteo (free for non-commercial use). Quiet unless rain or snow is likely.
parameters:
  city: {type: string, description: "A name, like Berlin"}
  chance: {type: integer, default: 50, description: "The least chance of rain to tell of, in percent"}
steps:
  - id: places
    tool: fetch
    with:
      url: https://geocoding-api.open-meteo.com/v1/search?name={{ city }}&count=1
  - id: forecast
    tool: fetch
    if: steps.places.results.size > 0
    with:
      url: "https://api.open-meteo.com/v1/forecast\
        ?latitude={{ steps.places.results[0].latitude }}&longitude={{ steps.places.results[0].longitude }}\
        &daily=precipitation_probability_max,precipitation_sum,temperature_2m_min,temperature_2m_max\
        &timezone=auto&forecast_days=1"
output: |
  {%- assign day = steps.forecast.daily -%}
  {%- if steps.forecast == nil -%}
  Open-Meteo knows no place called {{ city }}.
  {%- elsif day.precipitation_probability_max[0] >= chance -%}
  ☔ **Take an umbrella in {{ steps.places.results[0].name }} today.**
  The chance of rain or snow is {{ day.precipitation_probability_max[0] }}%, with {{ day.precipitation_sum[0] }} mm expected.
  It will be {{ day.temperature_2m_min[0] | round }} to {{ day.temperature_2m_max[0] | round }} °C.
  {%- endif %}
