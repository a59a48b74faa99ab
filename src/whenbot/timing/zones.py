"""Time zones by the names that people use for them."""

import difflib
import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from whenbot.config.errors import BadInput
from whenbot.timing.questions import UnreadableTime, Viewpoint, shorten
from whenbot.timing.spelling import plain, spellings

# People say EST in July, so an abbreviation means its region's wall clock, not a fixed offset.
ABBREVIATIONS = spellings(
    {
        "UTC": "utc, gmt, z, zulu, ut",
        "America/New_York": "et, est, edt",
        "America/Chicago": "ct, cst, cdt",
        "America/Denver": "mt, mst, mdt",
        "America/Los_Angeles": "pt, pst, pdt",
        "America/Anchorage": "akst, akdt",
        "America/Halifax": "adt",
        "America/St_Johns": "nst, ndt",
        "America/Sao_Paulo": "brt",
        "America/Argentina/Buenos_Aires": "art",
        "Pacific/Honolulu": "hst",
        "Europe/London": "bst",
        "Europe/Lisbon": "wet, west",
        "Europe/Berlin": "cet, cest",
        "Europe/Athens": "eet, eest",
        "Europe/Moscow": "msk",
        "Africa/Johannesburg": "sast",
        "Africa/Lagos": "wat",
        "Africa/Maputo": "cat",
        "Africa/Nairobi": "eat",
        "Europe/Istanbul": "trt",
        "America/Santiago": "clt, clst",
        "Asia/Karachi": "pkt",
        "Asia/Kathmandu": "npt",
        "Asia/Bangkok": "ict",
        "Asia/Jakarta": "wib",
        "Asia/Singapore": "sgt",
        "Asia/Kuala_Lumpur": "myt",
        "Asia/Hong_Kong": "hkt",
        "Asia/Manila": "pht",
        "Asia/Tokyo": "jst",
        "Asia/Seoul": "kst",
        "Australia/Perth": "awst",
        "Australia/Adelaide": "acst, acdt",
        "Australia/Sydney": "aet, aest, aedt",
        "Pacific/Auckland": "nzt, nzst, nzdt",
    }
)
SHARED_ABBREVIATIONS = {
    "ist": {"India": "Asia/Kolkata", "Ireland": "Europe/Dublin", "Israel": "Asia/Jerusalem"},
    "ast": {"Atlantic Canada": "America/Halifax", "Puerto Rico": "America/Puerto_Rico", "Arabia": "Asia/Riyadh"},
    "gst": {"the Gulf": "Asia/Dubai", "South Georgia": "Atlantic/South_Georgia"},
    "sst": {"Singapore": "Asia/Singapore", "Samoa": "Pacific/Pago_Pago"},
}
# Regions, and large cities that have no zone named after them.
_PLACES = spellings(
    {
        "America/New_York": "eastern, us eastern, east coast, nyc, ny, new york city, boston, washington dc, dc, "
        "miami, atlanta, philadelphia, pittsburgh, charlotte, orlando, baltimore, raleigh, eastern us",
        "America/Chicago": "central, us central, dallas, houston, austin, minneapolis, nashville, new orleans, "
        "st louis, kansas city, san antonio, milwaukee",
        "America/Denver": "mountain, us mountain, salt lake city, colorado, utah",
        "America/Los_Angeles": "pacific, us pacific, west coast, la, sf, san francisco, san diego, seattle, "
        "las vegas, california, san jose, silicon valley, bay area, sacramento, oakland",
        "America/Toronto": "ottawa, quebec",
        "America/Anchorage": "alaska, alaskan",
        "Pacific/Honolulu": "hawaii, hawaiian",
        "America/Phoenix": "arizona",
        "America/St_Johns": "newfoundland",
        "America/Lima": "peru",
        "America/Santiago": "chile",
        "America/Edmonton": "calgary",
        "America/Halifax": "atlantic",
        "America/Sao_Paulo": "rio, rio de janeiro, brasilia",
        "America/Argentina/Buenos_Aires": "argentina",
        "America/Bogota": "colombia",
        "Europe/London": "uk, british, britain, england, manchester, edinburgh, glasgow, scotland, wales, "
        "united kingdom",
        "Europe/Dublin": "ireland, irish",
        "Europe/Berlin": "germany, german, central european, munich, hamburg, frankfurt, cologne",
        "Europe/Paris": "france, french",
        "Europe/Madrid": "spain, barcelona",
        "Europe/Rome": "italy, milan",
        "Europe/Amsterdam": "netherlands, holland, dutch, rotterdam",
        "Europe/Brussels": "belgium",
        "Europe/Vienna": "austria",
        "Europe/Lisbon": "western european, porto",
        "Europe/Warsaw": "krakow",
        "Europe/Prague": "czechia, czech",
        "Europe/Oslo": "norway",
        "Europe/Copenhagen": "denmark",
        "Europe/Helsinki": "finland",
        "Europe/Bucharest": "romania",
        "Europe/Budapest": "hungary",
        "Europe/Istanbul": "ankara",
        "Asia/Riyadh": "saudi, saudi arabia",
        "Asia/Qatar": "doha",
        "Asia/Dhaka": "bangladesh",
        "Asia/Kathmandu": "nepal",
        "Asia/Colombo": "sri lanka",
        "Asia/Bangkok": "thailand",
        "Asia/Kuala_Lumpur": "malaysia",
        "Asia/Taipei": "taiwan",
        "Asia/Hong_Kong": "hk",
        "Australia/Adelaide": "australian central",
        "Australia/Perth": "australian western",
        "Europe/Zurich": "switzerland, geneva",
        "Europe/Stockholm": "sweden",
        "Europe/Athens": "eastern european, greece",
        "Europe/Kyiv": "ukraine",
        "Africa/Johannesburg": "south africa, cape town",
        "Africa/Lagos": "nigeria",
        "Africa/Nairobi": "kenya",
        "Asia/Jerusalem": "tel aviv",
        "Asia/Dubai": "uae, abu dhabi, gulf",
        "Asia/Karachi": "pakistan, lahore, islamabad",
        "Asia/Kolkata": "india, indian, delhi, new delhi, mumbai, bangalore, bengaluru, chennai, hyderabad, pune",
        "Asia/Ho_Chi_Minh": "vietnam, hanoi",
        "Asia/Shanghai": "china, beijing, shenzhen",
        "Asia/Manila": "philippines",
        "Asia/Seoul": "korea, korean, south korea",
        "Asia/Tokyo": "japan, japanese, osaka, kyoto",
        "Australia/Sydney": "australian eastern",
        "Pacific/Auckland": "new zealand, nz, wellington",
        "UTC": "universal, coordinated universal, greenwich mean, greenwich",
    }
)
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?([0-9]{1,2})(?::?([0-5][0-9]))?")
_TIME_SUFFIX = re.compile(r"(?: (?:standard|daylight|summer))? (?:time|timezone|time zone)$")


def find_zone(text: str) -> tzinfo:
    """The zone for an IANA name, a city, an abbreviation or an offset."""
    name = _TIME_SUFFIX.sub("", plain(text[:100]))
    if name in SHARED_ABBREVIATIONS:
        zones = " or ".join(SHARED_ABBREVIATIONS[name].values())
        raise BadInput(f"Several regions use {name.upper()}. Name one: {zones}.")
    if zone := look_up(name):
        return zone
    raise BadInput(unknown_zone(text))


def unknown_zone(text: str) -> str:
    names = _names()
    near = dict.fromkeys(names[name] for name in difflib.get_close_matches(plain(text[:100]), names, 3, 0.75))
    hint = f"Did you mean {' or '.join(near)}?" if near else "Name a city or a zone, like Berlin or America/New_York."
    return f"I don't know the time zone “{shorten(text)}”. {hint}"


def zones_like(begun: str, limit: int) -> list[str]:
    """The zones with a name or city that has these letters, those that begin with them first."""
    letters, names = plain(begun), _names()
    found = sorted((not name.startswith(letters), key) for name, key in names.items() if letters in name)
    return list(dict.fromkeys(key for _, key in found))[:limit]


def look_up(text: str) -> tzinfo | None:
    name = plain(text)
    if offset := _OFFSET.fullmatch(name):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if size > timedelta(hours=14):
            return None
        return timezone(-size if offset[1] == "-" else size) if size else ZoneInfo("UTC")
    key = ABBREVIATIONS.get(name) or _PLACES.get(name) or _names().get(name)
    return ZoneInfo(key) if key else None


def zone_meant(text: str, viewpoint: Viewpoint) -> tzinfo:
    """As `find_zone`, but an abbreviation that the person's own zone uses means that zone."""
    name = text.lower()
    own = viewpoint.zone
    if own and ABBREVIATIONS.get(name) != "UTC":
        seasons = (datetime(viewpoint.now.year, month, 15, tzinfo=own) for month in (1, 7))
        if name.isalpha() and any(season.tzname() == name.upper() for season in seasons):
            return own
    if regions := SHARED_ABBREVIATIONS.get(name):
        readings = {f"{name.upper()} in {region}": ZoneInfo(key) for region, key in regions.items()}
        return viewpoint.choose("zone", f"Which {name.upper()} do you mean?", readings)
    try:
        return find_zone(text)
    except BadInput as error:
        raise UnreadableTime(str(error)) from None


def zone_name(zone: tzinfo) -> str:
    """A name that `find_zone` reads back."""
    if isinstance(zone, ZoneInfo):
        return zone.key
    total = round((zone.utcoffset(None) or timedelta()).total_seconds() / 60)
    hours, minutes = divmod(abs(total), 60)
    return f"UTC{'-' if total < 0 else '+'}{hours}{f':{minutes:02}' if minutes else ''}" if total else "UTC"


@lru_cache(maxsize=1024)
def stored_zone(name: str) -> tzinfo:
    """The inverse of `zone_name`, without the search through every name."""
    return find_zone(name) if name.startswith(("UTC+", "UTC-")) else ZoneInfo(name)


@cache
def _names() -> dict[str, str]:
    """Every IANA name, and the city in each. Listing them reads the disk, so it waits until first needed."""
    keys = sorted(available_timezones() - {"Factory", "localtime"})
    # The last part of these is a point of the compass, or an offset with its sign reversed.
    placeless = ("Etc/", "Brazil/", "Canada/", "Chile/", "Mexico/", "Australia/North", "Australia/South")
    cities = {plain(key.rpartition("/")[2]): key for key in keys if not key.startswith(placeless)}
    return {plain(key): key for key in keys} | cities | _PLACES
