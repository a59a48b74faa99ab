"""Puts the routes together."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from whenbot.web import api, health, metrics, pages, refusals, signing
from whenbot.web.guards import Guards
from whenbot.web.site import Site


def create_app(site: Site) -> ASGIApp:
    # FastAPI's own docs load scripts from another host, and its schema route asks nobody to sign in.
    app = FastAPI(title="Whenbot", version=version("whenbot"), description=api.ABOUT, openapi_url=None)
    app.state.site = site
    for error in refusals.ERRORS:
        app.add_exception_handler(error, refusals.refuse)
    app.include_router(signing.router)
    # Not through a router of routers, each of whose routes FastAPI would build a second time before it serves any.
    pages.add_to(app)
    api.add_to(app)
    app.include_router(health.router(site))
    app.include_router(metrics.router)
    app.mount("/static", StaticFiles(packages=[("whenbot.web", "static")]))
    return Guards(app, site.settings.site or "")
