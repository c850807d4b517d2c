from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from archive.models import Alias, Repository
from archive.models.compiled import compiled

NAMES = ["apache/ant", 'a/"b",c\\d', "apache/zürich", "NULL", "{%s}"]

named = compiled(lambda names, least: Repository.objects.filter(name__any=names, id__gte=least).order_by("id"))


def add_repositories():
    return Repository.objects.bulk_create(Repository(id=key, name=name) for key, name in enumerate(NAMES))


def test_each_call_has_its_own_arguments_and_sees_the_rows_of_that_moment(db):
    assert named(NAMES, 0) == []
    rows = add_repositories()
    assert (named(NAMES, 0), named(iter(NAMES), 3), named({NAMES[1]}, 0), named([], 0)) == (
        rows,
        rows[3:],
        [rows[1]],
        [],
    )


def test_an_empty_list_asks_nothing(db, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert named(iter([]), 0) == []


@pytest.mark.django_db(transaction=True)
def test_threads_share_neither_arguments_nor_a_connection():
    rows = add_repositories()

    def ask(row):
        try:
            return all(named([row.name], 0) == [row] for _ in range(50))
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(rows)) as pool:
        assert all(pool.map(ask, rows))


def test_an_argument_that_is_changed_on_its_way_is_refused(db):
    with pytest.raises(TypeError, match="as it is"):
        compiled(lambda name: Alias.objects.filter(old=f"apache/{name}"))("ant")
