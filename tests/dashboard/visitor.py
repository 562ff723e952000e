"""A browser tab without the browser: it opens pages, fills fields and presses buttons, as assets/frame.js would."""

import io
import json
import time
from pathlib import Path

import pandas as pd
from plotly.io.json import to_json_plotly

from dashboard import shell
from dashboard.app import create_app
from dashboard.fields import as_field
from dashboard.frame import Address, Tab, link
from dashboard.frame.address import as_texts
from dashboard.pages import preview
from dashboard.workspace import Workspace
from twin import toolkit


def components(part):
    """The props of every component in a layout that has been turned into plain data."""
    if isinstance(part, list):
        for each in part:
            yield from components(each)
    elif isinstance(part, dict) and "props" in part:
        yield part["props"]
        for name, value in part["props"].items():
            if name not in ("figure", "data", "rowData"):
                yield from components(value)


def words_of(part):
    if isinstance(part, str):
        return part
    if isinstance(part, list):
        return " ".join(filter(None, map(words_of, part)))
    if isinstance(part, dict):
        props = part.get("props", part)
        return words_of([props.get(name) for name in ("title", "label", "placeholder", "children")])
    return ""


class Visitor:
    """`place` is a folder or workbook, or another visitor whose server this one shares, as a second tab does."""

    def __init__(self, place, href="/"):
        if isinstance(place, Visitor):
            self.workspace, self.client = place.workspace, place.client
        else:
            self.workspace = Workspace(Path(place))
            self.client = create_app(self.workspace).server.test_client()
        self.path, self.choices, self.notice, self.is_fault = "/", {}, "", False
        self._private, self._drawn = {}, None
        self.open(href)

    @property
    def href(self):
        return link(self.path, self.choices)

    def open(self, href):
        """As a link does: the results and the scenario on show go along."""
        address = Address.parse(href)
        if address.path != self.path:
            self.choices = {
                key: each
                for key, each in self.choices.items()
                if key in ("scenario", "judged-by", "against") or key.endswith("results")
            }
        self.path = address.path
        self.choices |= address.choices
        return self

    def draw(self):
        """The model's bar, the page and the preview, as plain data. No panel may have failed."""
        state = (self.href, self.workspace.revisions())
        if self._drawn is None or self._drawn[0] != state:
            tab = Tab(self.workspace, Address.parse(self.href))
            with toolkit.spelling_options(as_field):
                drawn = [shell.model_bar(tab), shell.page(tab), preview.dialog(tab)]
            self._drawn = state, json.loads(to_json_plotly(drawn))
        return self._drawn[1]

    def reload(self):
        self._drawn = None
        return self

    @property
    def text(self):
        return " ".join(words_of(self.draw()).split())

    @property
    def preview(self):
        return " ".join(words_of(self.draw()[2]).split())

    def _with_id(self, kind):
        found = [
            (each["id"][kind], each)
            for each in components(self.draw())
            if isinstance(each.get("id"), dict) and kind in each["id"]
        ]
        assert len(dict(found)) == len(found), f"two share an id: {[key for key, _ in found]}"
        return dict(found)

    @property
    def fields(self):
        """The props of each field, by its key."""
        return self._with_id("field")

    @property
    def drawings(self):
        """What each panel read, by the name of its function."""
        return {each["data"]["name"].rpartition(".")[2]: each["data"] for each in self._with_id("drawn").values()}

    def _key(self, name):
        keys = (
            [name] if name in self.fields else [key for key, each in self.fields.items() if each.get("label") == name]
        )
        assert len(keys) == 1, f"{name!r} is not one of {list(self.fields)}"
        return keys[0]

    def value(self, name):
        return self.fields[self._key(name)].get("value")

    def options(self, name):
        """The value of each option of a select, by its label."""
        return {each["label"]: each["value"] for each in self.fields[self._key(name)]["data"]}

    def fill(self, name, value):
        """`name` is a field's key or label."""
        key = self._key(name)
        records = [each["data"]["fields"] for each in self._with_id("drawn").values()]
        field = next(each[key] for each in records if key in each)
        if not field["in_address"]:
            self._private[key] = as_texts(value)
            return self
        self.choices = {
            other: each for other, each in self.choices.items() if not other.startswith(tuple(field["clears"]))
        }
        self.choices[key] = as_texts(value)
        return self

    def choose(self, name, *labels):
        """Picks options by their labels."""
        return self.fill(name, [self.options(name)[label] for label in labels])

    def buttons(self, label):
        return [
            each
            for each in components(self.draw())
            if "data-action" in each and words_of(each.get("children")) == label
        ]

    def press(self, label, files=None, nth=0, fails=False):
        """`files` are contents by name, for a button that uploads. It must give a fault only if it `fails`."""
        buttons = self.buttons(label)
        assert buttons and not buttons[nth].get("disabled"), f"{label!r} can't be pressed in: {self.text[:2000]}"
        call = json.loads(buttons[nth]["data-action"])
        assert bool(files) == ("uploads" in call)
        return self.act(call["name"], *call["arguments"], files=files, fails=fails)

    def act(self, name, *arguments, files=None, fails=False):
        fields = {
            key: as_texts("" if each.get("value") is None else each["value"]) for key, each in self.fields.items()
        }
        call = {
            "name": name,
            "arguments": arguments,
            "href": self.href,
            "fields": fields | self._private,
            "ticket": "1",
        }
        sent = [
            (io.BytesIO(each.encode() if isinstance(each, str) else each), name) for name, each in (files or {}).items()
        ]
        form = {"call": (io.BytesIO(json.dumps(call).encode()), "blob"), "file": sent}
        with self.client.post("/action", data=form) as response:
            reply = response.json
        self.notice, self.is_fault, self._private = reply["notice"], reply["is_fault"], {}
        assert self.is_fault == fails, self.notice
        if reply["starts_afresh"]:
            self.choices = {}
        self.open(reply["path"] or self.path)
        self.choices = {key: each for key, each in (self.choices | reply["choices"]).items() if each is not None}
        return self.reload()

    def wait(self, fails=False):
        """For the task, whose results are then on show."""
        while (task := self.client.post("/status").json["task"])["state"] == "running":
            time.sleep(0.05)
        self.notice = task["text"]
        assert (task["state"] == "failed") == fails, self.notice
        self.choices |= task.get("choices", {})
        return self

    def links(self, label):
        return [
            each["href"]
            for each in components(self.draw())
            if "href" in each and words_of(each.get("children")) == label
        ]

    def follow(self, label, nth=0):
        return self.open(self.links(label)[nth])

    def fetch(self, href):
        with self.client.get(href) as response:
            assert response.status_code == 200, response.text
            return response.data

    def download(self, title):
        """The table behind the view of that title. Its column `asked` goes to `attrs["asked"]`."""
        for each in components(self.draw()):
            if each.get("className") == "view-top" and words_of(each["children"][0]) == title:
                table = pd.read_csv(io.BytesIO(self.fetch(each["children"][1]["props"]["href"])))
                table.attrs["asked"] = "".join(set(table.pop("asked"))) if "asked" in table else ""
                return table
        raise AssertionError(f"There is no view {title!r} in: {self.text[:2000]}")
