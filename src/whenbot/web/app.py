"""Puts the routes together."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from whenbot.web import api, health, metrics, pages, refusals, signing
from whenbot.web.guards import Guards
from whenbot.web.site import Site


def create_app(site: Site) -> ASGIApp:
    # FastAPI's own docs load scripts from another host, and its schema route asks nobody to sign in.
    app = FastAPI(title="Whenbot", openapi_url=None, docs_url=None, redoc_url=None)
    app.state.site = site
    for error in refusals.ERRORS:
        app.add_exception_handler(error, refusals.refuse)
    app.include_router(signing.router)
    app.include_router(pages.router)
    app.include_router(api.router)
    app.include_router(health.router(site))
    app.include_router(metrics.router)
    app.mount("/static", StaticFiles(packages=[("whenbot.web", "static")]))
    return Guards(app, site.settings.site or "")
