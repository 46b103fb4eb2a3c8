"""What the pages and panels of one window share."""

from dataclasses import dataclass

from tiepoint.app.gui.commands import Commands
from tiepoint.app.gui.state.evidence import Evidence
from tiepoint.app.gui.state.reviews import Reviews
from tiepoint.app.gui.state.session import Session
from tiepoint.app.gui.state.thumbnails import Thumbnails


@dataclass(frozen=True)
class Context:
    commands: Commands
    session: Session
    evidence: Evidence
    thumbnails: Thumbnails
    reviews: Reviews
