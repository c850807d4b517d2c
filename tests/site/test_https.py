import pytest


@pytest.mark.sqlite_is_enough
def test_hsts_claims_only_the_sites_own_host(install):
    with install(ARCHIVE_BASE_URL="https://archive.example.org").served("--workers", "1") as client:
        response = client.get("/", headers={"X-Forwarded-Proto": "https"})
    assert response.headers["Strict-Transport-Security"] == "max-age=31536000"
