"""The voting page and its two calls. Everything lies under the study's secret."""

import random
from pathlib import Path, PurePosixPath

from aiohttp import web

from heroframe.learning.annotation.study import Study, Vote

_PAGE = Path(__file__).with_name("page.html")


def application(study: Study) -> web.Application:
    async def page(request: web.Request) -> web.FileResponse:
        return web.FileResponse(_PAGE, headers={"referrer-policy": "no-referrer"})

    async def question(request: web.Request) -> web.Response:
        voter = request.query.get("voter", "")
        state: dict[str, object] = {"votes": study.cast[voter], "progress": study.progress(), "shots": study.plan.shots}
        if asked := study.question_for(voter):
            movie, round_number, pair = asked
            entry = study.plan.movies[movie]
            # People favour one side, so the sides are drawn by lot.
            sides = [{"item": item, "media": entry.items[item].media} for item in random.sample(pair, 2)]
            state |= {"movie": movie, "title": PurePosixPath(entry.file).stem, "round": round_number, "sides": sides}
        return web.json_response(state, headers={"cache-control": "no-store"})

    async def vote(request: web.Request) -> web.Response:
        try:
            study.record(Vote.model_validate_json(await request.read()))
        except ValueError:
            raise web.HTTPBadRequest(text="This is not a vote of this study.") from None
        except OSError as error:
            raise web.HTTPInsufficientStorage(text=f"The vote cannot be saved: {error.strerror}.") from error
        return web.Response(status=204)

    app, base = web.Application(client_max_size=4096), f"/{study.plan.secret}"
    app.add_routes([web.get(f"{base}/", page), web.get(f"{base}/question", question), web.post(f"{base}/vote", vote)])
    app.router.add_static(f"{base}/media", study.folder / "media")
    return app
