"""`export_site`: the site as plain files, made by following its own links through its own views.

`export` leads. `addresses` says which pages there are, and `names` what their files are called. `pages` renders one,
`links` points its links at files, and `queries` tells whether it has to be rendered again. `folder` writes.
"""
