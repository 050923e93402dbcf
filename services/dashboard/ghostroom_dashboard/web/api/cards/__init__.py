from fastapi import APIRouter

from ghostroom_dashboard.web.api.cards import cards, importing, packs

router = APIRouter(tags=["cards"])
for routes in (cards, packs, importing):
    router.include_router(routes.router)
