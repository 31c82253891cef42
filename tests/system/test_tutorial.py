import pytest

from .tutorial import walk


@pytest.mark.either_database
def test_the_tutorial_ends_with_a_winner_by_keyboard_alone_and_without_javascript(site, new_page, tmp_path):
    pictures = []
    host = walk(site, new_page, on_picture=lambda _, path: pictures.append(path), java_script_enabled=False)
    assert host.get_by_role("heading", name="Ada wins").is_visible()
    assert len(pictures) >= 3
    assert all(path.exists() for path in pictures)

    (tmp_path / "bundle.zip").write_bytes(host.request.get(f"{host.url}1/bundle.zip").body())
    site.manage("verify", tmp_path / "bundle.zip")

    simulated = {
        each["slug"]: each["stage"] for each in site.api("tournaments/")["results"] if each["simulated"]
    }
    assert simulated == {"demo": "running", "demo-berries": "running"} | {
        f"demo-{cup}": "published" for cup in ("spring", "summer", "cup")
    }
