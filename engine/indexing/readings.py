from tiepoint.engine.store.readings import NewPicture, Part, Reading  # noqa: F401
