from fastapi import APIRouter

from ghostroom_dashboard.web.admin.cards import cards, importing, packs

router = APIRouter()
for pages in (packs, importing, cards):  # in this order, or "packs" would be taken for a card's id
    router.include_router(pages.router)
