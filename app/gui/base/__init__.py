"""Parts that know nothing of cases: the theme, background jobs, plain widgets and the tile grid."""
