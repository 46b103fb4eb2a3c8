"""Loading the kernels as a case opens, or compiling them on the very first start."""

from tiepoint.app.gui.base.lifetimes import spare_what_lasts
from tiepoint.app.gui.state.activity import Activity
from tiepoint.app.gui.state.session import Session


class WarmUp(Activity):
    """Searching and indexing queue behind it, or each of their processes would compile the same kernels."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.searching)
        over = session.stop_signal()
        self.ended.connect(over.set)
        self.ended.connect(lambda: spare_what_lasts())  # Qt cannot tell what a cached function takes
        session.indexing.run(over.wait)
        # Not before the event loop turns, since its imports would slow the building of the window.
        session.listing.run(lambda: None, lambda _: self._begin())

    def _begin(self) -> None:
        self.run("Preparing the search", lambda _: self._session.case.warm_up(self.report))
