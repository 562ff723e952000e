"""Who may ask the server, and what it will read."""

import mimetypes
import os
import re

import openpyxl
import pytest
from support import SHOP, build, write

import scenarios
import twin
from dashboard.app import create_app
from dashboard.workspace import OpenModel, Workspace

TOKEN = "correct-horse-battery"
needs_links = pytest.mark.skipif(os.name == "nt", reason="makes symbolic links")


def client(folder, **options):
    return create_app(Workspace(folder), **options).server.test_client()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8050"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:8050"}, 200),
        ({"Host": "evil.example"}, 403),
        ({"Host": "127.0.0.1.evil.example"}, 403),
        ({"Host": "evil.example@localhost"}, 403),
        ({"Host": "localhost", "Origin": "http://evil.example"}, 403),
        ({"Host": "localhost:8050", "Origin": "http://localhost:9000"}, 403),
        ({"Host": "localhost", "Origin": "null"}, 403),
        ({"Host": "localhost", "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(tmp_path, headers, status):
    assert client(tmp_path).get("/_dash-layout", headers=headers).status_code == status


def test_scripts_and_styles_keep_their_types_whatever_the_registry_says(tmp_path):
    right = {".js": "text/javascript", ".css": "text/css"}
    for suffix in right:
        mimetypes.add_type("text/plain", suffix)
    visitor = client(tmp_path)
    links = re.findall(r'(?:src|href)="(/[^"?]+(\.js|\.css))[?"]', visitor.get("/start").text)
    assert {link.split("/")[1] for link, _ in links} == {"assets", "_dash-component-suites"}
    assert {suffix for _, suffix in links} == set(right)
    for link, suffix in links:
        with visitor.get(link) as response:
            assert response.mimetype == right[suffix], link


def test_another_address_needs_a_token(tmp_path):
    for token, message in (("", "Give a secret"), ("short", "too short")):
        with pytest.raises(twin.InputError, match=message):
            client(tmp_path, host="0.0.0.0", token=token)
    visitor = client(tmp_path, host="0.0.0.0", token=TOKEN)
    assert [visitor.get(path).status_code for path in ("/", "/?token=wrong", "/download/scenarios")] == [401] * 3
    assert visitor.get(f"/?token={TOKEN}", headers={"Host": "evil.example"}).status_code == 403
    assert visitor.get(f"/?token={TOKEN}", follow_redirects=True).status_code == 200


@needs_links
def test_nothing_outside_the_folder_is_read(tmp_path):
    secret, root = write(tmp_path / "secret", SHOP), write(tmp_path / "root", {})
    scenarios.run(build(SHOP), 1, out=tmp_path / "results")
    (root / "linked").symlink_to(secret)
    (root / "results").symlink_to(tmp_path / "results")
    (write(root / "partly", SHOP) / "demand.csv").symlink_to(secret / "sites.csv")
    workspace = Workspace(root)
    for name in ("..", "../secret", str(secret), "linked", "partly"):
        with pytest.raises(twin.InputError, match="leads outside"):
            OpenModel.read(workspace.root, name)
    assert workspace.root.models() == ["partly"] and not workspace.archive.runs()
    for name in ("../results", "results"):
        assert client(root).get("/download/results", query_string={"run": name}).status_code == 400


def test_an_upload_cannot_choose_its_place(tmp_path):
    editor = Workspace(write(tmp_path / "root", {})).editor
    files = {"../../sites.csv": b"site,kind\nS,supplier\n", "..\\products.csv": b"product\nP\n"}
    editor.apply("Upload", OpenModel.from_files(files))
    editor.save()
    assert {file.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*.csv")} == {
        "root/upload/sites.csv",
        "root/upload/products.csv",
    }


def test_a_model_with_a_long_named_table_can_be_downloaded(tmp_path):
    name = "receipts_of_the_northern_warehouse_2026"
    folder = write(tmp_path / "chain", SHOP, supply=f"supplier,product,lead_time; S,P,empirical({name}.days)")
    (folder / f"{name}.csv").write_text("days\n" + "2\n4\n" * 10)
    with client(folder).get("/download/model") as response:
        (book := tmp_path / "chain.xlsx").write_bytes(response.data)
    assert twin.load(book).network.supplies.lead_time[0].mean == 3


def test_a_downloaded_workbook_is_the_same_model_with_its_text_as_text(tmp_path):
    folder = write(
        tmp_path / "chain", SHOP, products="product,note; P,=1+1; 007,", demand="customer,product,quantity; C,P,3"
    )
    (folder / "supply.csv").write_text("supplier;product;unit_cost;lead_time\nS;P;1,5;2 h\n")
    with client(folder).get("/download/model") as response:
        (book := tmp_path / "chain.xlsx").write_bytes(response.data)
    assert twin.load(book).digest == twin.load(folder).digest
    sheets = openpyxl.load_workbook(book)
    assert (sheets["products"]["B2"].data_type, sheets["supply"]["C2"].value) == ("s", 1.5)
