import errno
import io
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from flask import Flask

from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.library import Library
from lmc_dash.data.uploads import Uploads
from lmc_dash.errors import InputError
from lmc_dash.web.uploads import blueprint

CSV = b"size,kind,weight\n" + b"".join(b"%d,%c,%d.5\n" % (n % 7, b"ab"[n % 2], n) for n in range(40))


def add(uploads, content=CSV, check=id):
    return uploads.add(io.BytesIO(content), "table.csv", "ann", check)


def folders(uploads):
    return [path.name for path in uploads.folder.iterdir() if path.is_dir()]


def test_format_1_opens(private_home):
    token = "0123456789abcdef0123456789abcdef"
    folder = private_home / "uploads" / token
    folder.mkdir(parents=True)
    (folder / "original").write_bytes(b"x,y\n1,no\n2,yes\n4,no\n8,yes\n")
    owner_hash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # SHA-256 of "abc"
    (folder / "record.json").write_text(f'{{"format": 1, "filename": "old.csv", "owner": "{owner_hash}"}}')
    assert Library().menu("abc")["Your uploads"] == [(f"upload-{token}", "old.csv")]
    assert Library().load(f"upload-{token}").X.ravel().tolist() == [1, 2, 4, 8]

    (folder / "record.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer version"):
        Library().load(f"upload-{token}")
    assert "Your uploads" not in Library().menu("abc")


def test_an_upload_keeps_its_bytes_across_a_restart():
    token = add(Uploads()).token
    assert Uploads().get(token).path.read_bytes() == CSV


def test_an_unreadable_file_is_not_kept():
    with pytest.raises(InputError, match="empty"):
        Library().upload(io.BytesIO(b""), "table.csv", "ann")
    assert folders(Uploads()) == []


def test_a_full_disk_leaves_nothing(monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    uploads = Uploads()
    with pytest.raises(InputError, match="No space left"):
        add(uploads)
    assert folders(uploads) == []


def test_simultaneous_uploads_cannot_pass_the_quota_or_evict(monkeypatch):
    monkeypatch.setenv("LMC_UPLOAD_QUOTA_MB", "0.35")
    first = add(Uploads(), bytes(100_000))
    all_written = Barrier(6, timeout=30)
    with ThreadPoolExecutor(6) as pool:
        tries = [
            pool.submit(add, Uploads(), bytes(100_000), check=lambda _: all_written.wait()) for _ in range(6)
        ]
    assert sum("quota" in str(each.exception()) for each in tries) == 4
    assert len(folders(Uploads())) == 3
    assert first.path.exists()


def test_a_bad_quota_is_named(monkeypatch):
    monkeypatch.setenv("LMC_UPLOAD_QUOTA_MB", "lots")
    with pytest.raises(InputError, match="LMC_UPLOAD_QUOTA_MB"):
        Uploads()


def test_a_stream_stops_being_read_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    stream = io.BytesIO(bytes(5_000_000))
    with pytest.raises(InputError, match="larger than the limit"):
        Library().upload(stream, "big.csv", "ann")
    assert stream.tell() < 2_000_000


def test_drafts_of_a_killed_server_are_cleared():
    (Uploads().folder / "killed.part").mkdir()
    assert folders(Uploads()) == []


def test_a_second_server_leaves_an_upload_in_progress_alone():
    uploads = Uploads()
    token = add(uploads, check=lambda _: Uploads()).token
    assert uploads.get(token).path.read_bytes() == CSV
    assert {path.name for path in uploads.folder.iterdir()} <= {token, "quota.lock"}


def test_two_uploads_of_one_name_are_told_apart():
    uploads = Uploads()
    older, newer = add(uploads), add(uploads, CSV * 9)
    os.utime(older.path, (0, 0))
    assert uploads.titles("ann") == {
        older.token: "table.csv (upload 1 of 2, 1 kB)",
        newer.token: "table.csv (upload 2 of 2, 4 kB)",
    }


def test_a_removed_upload_leaves_memory_and_is_announced():
    library, removed = Library(), []
    library.on_remove = removed.append
    name = library.upload(io.BytesIO(CSV), "table.csv", "ann")
    assert library.load(name, Choices("kind")).upload == name
    library.remove(name, "ann")
    assert (removed, library.memory.used()) == ([name], 0)


def test_a_file_that_needs_an_option_can_be_uploaded_with_it():
    choices, library = Choices("kind", separator="~"), Library()
    name = library.upload(io.BytesIO(CSV.replace(b",", b"~")), "table.csv", "ann", choices)
    assert library.load(name, choices).shape == (40, 2)


@pytest.fixture
def app():
    app = Flask(__name__)
    app.register_blueprint(blueprint(Library()))
    app.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
    return app


def test_an_upload_is_private_to_its_browser_and_open_to_its_link(app):
    ann, bob = app.test_client(), app.test_client()
    answer = ann.put("/api/uploads", query_string={"filename": "C:\\mine\\secret.csv"}, data=CSV)
    name = answer.json["name"]
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert "SameSite" in answer.headers["Set-Cookie"]
    bob.put("/api/uploads?filename=other.csv", data=CSV)

    assert ann.get("/api/menu").json["groups"][-1]["datasets"] == [{"name": name, "title": "secret.csv"}]
    assert ann.get(f"/api/preview?dataset={name}").json["owned"]
    for stranger in (bob, app.test_client()):
        assert name not in stranger.get("/api/menu").text
        assert not stranger.get(f"/api/preview?dataset={name}").json["owned"]
        assert stranger.delete(f"/api/uploads/{name}").status_code == 400

    assert ann.delete(f"/api/uploads/{name}").status_code == 200
    assert "removed" in ann.get(f"/api/preview?dataset={name}").json["error"]


def test_a_bad_guess_of_target_still_shows_the_table(app):
    client = app.test_client()
    name = client.put("/api/uploads?filename=table.csv", data=CSV).json["name"]
    guessed = client.get(f"/api/preview?dataset={name}").json
    assert "continuous" in guessed["problem"]
    assert guessed["columns"][1]["cells"] == ["a", "b", "a", "b", "a"]

    chosen = client.get(f"/api/preview?dataset={name}&target=kind&positive=A&drop=size").json
    assert (chosen["problem"], chosen["target"], chosen["positive"]) == (None, "kind", "a")
    assert chosen["classes"] == [{"name": "a", "count": 20}, {"name": "b", "count": 20}]
    assert [column["used"] for column in chosen["columns"]] == [False, False, True]


def test_uploads_go_on_after_their_folder_is_deleted(private_home):
    uploads = Uploads()
    shutil.rmtree(private_home)
    assert uploads.titles("ann") == {}
    assert add(uploads).path.read_bytes() == CSV
