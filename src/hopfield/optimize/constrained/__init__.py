"""Problems with constraints: one file for each, with its energy and its thermal dynamics."""
