"""Hash lists: reading them, flagging the files that they name, and writing them."""
