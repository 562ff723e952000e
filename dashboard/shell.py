"""What surrounds every page: the sidebar, the model's bar, and at the foot progress and notices."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from dashboard.frame import Tab, action, panel
from dashboard.pages import GROUPS, PAGES, forms, parts, preview

_ON_DARK: dict[str, Any] = {"size": "compact-sm", "variant": "subtle", "className": "on-dark"}


@panel
def page(tab: Tab) -> list[Any]:
    """The page that the address names."""
    path = tab.path
    if path in PAGES:
        content = PAGES[path].layout(tab)
    else:
        content = [parts.empty("There is no such page.", "Choose one from the menu.")]
    return [html.Div(content, className="panel", **{"data-page": path})]


@action
def _undo(tab: Tab) -> None:
    with tab.workspace.lock:
        if tab.editor.undo_label:
            tab.say(f"Undone: {tab.workspace.undo()}.")


@action
def _redo(tab: Tab) -> None:
    with tab.workspace.lock:
        if tab.editor.redo_label:
            tab.say(f"Redone: {tab.workspace.redo()}.")


@action
def _discard(tab: Tab) -> None:
    with tab.workspace.lock:
        tab.editor.discard()
    tab.say("Discarded all that wasn't saved. Undo brings it back.")


@action
def _save(tab: Tab) -> None:
    with tab.workspace.lock:
        tab.say(tab.editor.save())


def _step_button(label: str, does: Any, step: str) -> Any:
    button = forms.button(
        label, does, repeats=True, id=label.lower(), disabled=not step, **_ON_DARK
    )
    return html.Span(button, title=step)


@panel
def model_bar(tab: Tab) -> list[Any]:
    """The open model's name, and the buttons that undo and save."""
    editor = tab.editor
    name = f"{editor.title}, not saved" if editor.is_unsaved else editor.title
    content = [html.Span(name, className="model-name", title=name)]
    if editor.is_open or editor.undo_label or editor.redo_label:
        content.append(_step_button("Undo", _undo, editor.undo_label))
        content.append(_step_button("Redo", _redo, editor.redo_label))
    if editor.is_unsaved:
        content.append(forms.button("Discard", _discard, **_ON_DARK))
        content.append(forms.button("Save", _save, size="compact-sm"))
    return content


@action
def _cancel(tab: Tab) -> None:
    tab.workspace.close()


@action
def _dismiss(tab: Tab) -> None:
    if tab.workspace.process:
        tab.workspace.process.is_dismissed = True


def _sidebar() -> Any:
    content = []
    for title, pages in GROUPS.items():
        content.append(html.P(title))
        content += [html.A(each.TITLE, href=path) for path, each in pages.items()]
    return html.Nav(content, className="sidebar")


def _strip(name: str, *content: Any, kind: str = "") -> Any:
    """A line at the foot of the window, which assets/frame.js fills and shows."""
    text = html.Span(id=f"{name}-text", className="strip-text")
    return html.Div([text, *content], id=name, className=f"strip {kind}", hidden=True)


def _progress(name: str) -> Any:
    return dmc.Progress(id=f"{name}-progress", value=0, animated=True, bg="white", flex=1, miw=50)


def _foot() -> Any:
    small: dict[str, Any] = {"size": "compact-sm", "variant": "default"}
    strips = [
        _strip("notice", dmc.Button("Close", id="close-notice", **small)),
        _strip("failure", forms.button("Dismiss", _dismiss, **small), kind="fault"),
        _strip("work", _progress("work"), kind="working"),
        _strip("task", _progress("task"), forms.button("Cancel", _cancel, **small), kind="working"),
    ]
    return html.Footer(strips, id="foot", role="status")


def layout() -> list[Any]:
    """The whole window, with its panels yet to be drawn."""
    menu = html.Button("☰", id="menu", **{"aria-label": "Menu"})
    top = html.Header([menu, html.Span("chaintwin", className="brand"), model_bar.blank()])
    work = html.Div([html.Main(page.blank(), className="page"), _foot()], className="work")
    body = html.Div([_sidebar(), html.Div(className="veil"), work], className="below")
    return [top, body, preview.dialog.blank()]
