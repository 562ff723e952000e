// The Model page's grid and scenarios.yaml. The server draws the rows into a store. They go into
// the grid from here, once they have caught up with all that was typed.
(() => {
  const ROW_PX = 32;
  const NUMBERS = "row";
  const frame = () => window.chaintwin;
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

  let api = null;
  let shown = null;
  let editsUnderWay = 0;
  let revisionsAwaited = {};
  let placeGoneTo = null;
  // Why a typed cell was refused, by its key. The notice alone goes with the next edit.
  const refusals = new Map();
  const keyOf = (row, title) => JSON.stringify([row, title]);

  // Edits

  // By these cells the server knows that a row is still the one on show. It may have respelt
  // those that were typed since.
  function seen(rows) {
    const untouched = (row) => [...row.cells].filter(([title]) => !row.typed.has(title));
    return Object.fromEntries(rows.map((row) => [row.number, Object.fromEntries(untouched(row))]));
  }

  // A press elsewhere ends an edit. Its action would move the page under the pointer, and so lose
  // the click. It still goes before whatever that click does.
  let release = () => {};
  let released = Promise.resolve();
  document.addEventListener("pointerdown", (event) => {
    release();
    if (event.button === 0) released = new Promise((resolve) => (release = resolve));
  });
  for (const end of ["pointerup", "pointercancel", "contextmenu"]) {
    document.addEventListener(end, () => release(), true);
  }

  async function act(name, args) {
    editsUnderWay += 1;
    await released;
    const reply = await frame().act(name, args);
    editsUnderWay -= 1;
    revisionsAwaited = reply?.status.revisions ?? revisionsAwaited;
    return reply;
  }

  const edit = (action, ...more) => act(shown.actions[action], [shown.table, ...more]);

  function isOutdated(drawn) {
    const isBehind = ([topic, revision]) => revision < revisionsAwaited[topic];
    return editsUnderWay > 0 || Object.entries(drawn.revisions).some(isBehind);
  }

  async function type(row, title, text) {
    const before = seen([row]);
    row.cells.set(title, text);
    row.typed.add(title);
    refusals.delete(keyOf(row.number, title));
    const reply = await edit("type", before, title, text);
    if (reply?.is_fault) refusals.set(keyOf(row.number, title), reply.notice);
    show(true);
  }

  const titlesOnShow = () =>
    api.getAllDisplayedColumns().flatMap((column) => column.getColDef().context?.title ?? []);

  function focusedCell() {
    const cell = document.activeElement.closest(".grid") && api.getFocusedCell();
    const row = cell && api.getDisplayedRowAtIndex(cell.rowIndex)?.data;
    return row ? { row, title: cell.column.getColDef().context?.title } : null;
  }

  const isOnShow = () => Boolean(shown && document.querySelector(".grid-foot"));
  const isInField = (event) => event.target.closest("input:not([type=checkbox]), textarea");

  document.addEventListener("paste", (event) => {
    if (!isOnShow() || document.querySelector("[role=dialog]")) return;
    const text = event.clipboardData.getData("text/plain");
    const cell = focusedCell();
    const isRange = /\t|\n./.test(text);
    if (isInField(event) && !(cell && isRange)) return;
    event.preventDefault();
    api.stopEditing(true);
    const titles = titlesOnShow();
    const start = Math.max(titles.indexOf(cell?.title), 0);
    edit("paste", seen(cell ? [cell.row] : []), titles.slice(start), text).then(() => show());
  });

  // The ticked rows, or else the cell in focus.
  document.addEventListener("copy", (event) => {
    const cell = isOnShow() && !isInField(event) && focusedCell();
    if (!cell) return;
    const quoted = (text) => (/[\t\n]|^"/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
    const line = (row) => titlesOnShow().map((title) => quoted(row.cells.get(title))).join("\t");
    const ticked = api.getSelectedRows().sort((one, other) => one.number - other.number);
    const text = ticked.length ? ticked.map(line).join("\n") : cell.row.cells.get(cell.title);
    event.clipboardData.setData("text/plain", text ?? "");
    event.preventDefault();
  });

  document.addEventListener("click", (event) => {
    if (event.target.closest("#delete-rows") && event.detail < 2 && isOnShow()) {
      edit("delete", seen(api.getSelectedRows())).then(() => show());
    } else if (event.target.closest(".faults a[href^='/']")) {
      // The address may be that fault's already.
      placeGoneTo = null;
      if (new URL(event.target.href).search === location.search) show(true);
    }
  });

  // Showing

  let marks = new Map();

  function markAt(row, title) {
    const refusal = refusals.get(keyOf(row, title));
    return refusal ? { kind: "refused", tip: refusal } : marks.get(keyOf(row, title));
  }

  function marked(title) {
    const is = (kind) => (cell) => markAt(cell.data.number, title)?.kind === kind;
    return {
      cellClassRules: { fault: is("fault"), warning: is("warning"), refused: is("refused") },
      tooltipValueGetter: (cell) => markAt(cell.data.number, title)?.tip,
      sortable: false,
      suppressMovable: true,
      cellDataType: false,
    };
  }

  function columnOf({ title, heading, tip, width }) {
    const ownMark = () => markAt(null, title);
    return {
      ...marked(title),
      colId: `${shown.table}.${title}`,
      context: { title },
      headerName: heading,
      headerClass: () => ownMark()?.kind,
      headerTooltipValueGetter: () => ownMark()?.tip ?? tip,
      initialWidth: width,
      editable: true,
      singleClickEdit: matchMedia("(pointer: coarse)").matches,
      valueGetter: (cell) => cell.data.cells.get(title),
      valueSetter: ({ data, newValue }) => {
        const isNew = (newValue ?? "") !== data.cells.get(title);
        if (isNew) type(data, title, newValue ?? "");
        return isNew;
      },
    };
  }

  function showColumns() {
    const numbers = {
      ...marked(null),
      colId: NUMBERS,
      field: "number",
      headerName: "Row",
      pinned: "left",
      cellClass: "row-number",
      width: 36 + 8 * Math.max(String(shown.length).length, 3),
    };
    api.setGridOption("columnDefs", [numbers, ...shown.columns.map(columnOf)]);
  }

  function showRows() {
    const titles = shown.columns.map((column) => column.title);
    const rows = shown.numbers.map((number, place) => ({
      // With the length, or a tick would pass to the row that moves up.
      id: `${shown.table} ${shown.length} ${number}`,
      number,
      cells: new Map(titles.map((title, column) => [title, shown.cells[place][column]])),
      typed: new Set(),
    }));
    document.querySelector(".grid").style.setProperty("--rows", `${rows.length * ROW_PX}px`);
    api.setGridOption("rowData", rows);
  }

  function goToPlace() {
    const { row, title } = shown.focus;
    const place = [shown.table, row, title];
    if (same(place, placeGoneTo) || !(row || title)) return;
    placeGoneTo = place;
    const index = shown.numbers.indexOf(row);
    const titles = titlesOnShow();
    const column = `${shown.table}.${titles.includes(title) ? title : titles[0]}`;
    document.querySelector(".grid").scrollIntoView({ block: "nearest" });
    api.ensureColumnVisible(column);
    if (index < 0) return;
    api.ensureIndexVisible(index, "middle");
    api.setFocusedCell(index, column);
  }

  // Else another tab's faults could put another table on show here.
  function pinChoice(drawn) {
    const chosenNow = new URLSearchParams(location.search).get("table") ?? "";
    if (location.pathname !== "/model" || chosenNow !== drawn.chosen) return;
    const row = drawn.focus.row ? [String(drawn.focus.row)] : null;
    frame().go({ table: [drawn.table], row });
  }

  function showGrid(drawn, isForced) {
    const isOtherTable = drawn.table !== shown?.table;
    if ((drawn === shown && !isForced) || (isOutdated(drawn) && !isOtherTable)) return;
    const before = shown;
    // A column keeps its place when its first cell is filled, which moves it in the file.
    const titles = (each) => each.columns.map((column) => column.title).sort();
    const hasOtherColumns = isOtherTable || !same(titles(drawn), titles(before));
    if (hasOtherColumns) api.stopEditing();
    if (isOtherTable || drawn.length !== before.length) refusals.clear();
    shown = drawn;
    // A fault comes before a warning at the same place.
    marks = new Map(drawn.marks.toReversed().map((mark) => [keyOf(mark.row, mark.title), mark]));
    if (hasOtherColumns) showColumns();
    showRows();
    api.refreshCells({ force: true, suppressFlash: true });
    api.refreshHeader();
    if (isOtherTable) api.ensureColumnVisible(`${drawn.table}.${drawn.columns[0]?.title}`);
    const isOtherView = isOtherTable || !same(drawn.view, before.view);
    if (isOtherView && drawn.numbers.length) api.ensureIndexVisible(0);
    if (drawn.chosen === drawn.table) goToPlace();
    else pinChoice(drawn);
  }

  function gridApi() {
    try {
      const found = window.dash_ag_grid.getApi("grid");
      return found.isDestroyed() ? null : found;
    } catch {
      return null;
    }
  }

  // Dash throws for an id that isn't on the page.
  function stored(id) {
    try {
      return window.dash_component_api.getLayout(id).props.data;
    } catch {
      return null;
    }
  }

  function show(isForced = false) {
    showText();
    const drawn = stored("grid-rows");
    if (!drawn) return;
    const found = gridApi();
    if (!found || !document.querySelector(".grid")) {
      // The grid's script is loaded when it is first needed.
      requestAnimationFrame(() => show());
      return;
    }
    if (found !== api) {
      api = found;
      shown = null;
      placeGoneTo = null;
    }
    showGrid(drawn, isForced);
  }

  document.addEventListener("drawn", () => show());

  // scenarios.yaml

  let field = null;
  // The model's text as the field last had it, and the action that takes an edit of it.
  let source = null;
  const isTyped = () => Boolean(field?.isConnected) && field.value !== source.text;

  function showText() {
    const drawn = stored("yaml-text");
    if (!drawn) return;
    const found = document.getElementById("yaml");
    if (!found) {
      requestAnimationFrame(showText);
      return;
    }
    if (found === field && (isTyped() || isOutdated(drawn))) return;
    field = found;
    if (field.value !== drawn.text) field.value = drawn.text;
    source = { action: drawn.action, text: field.value };
    showLine(Number(drawn.line));
  }

  function showLine(line) {
    if (!line || same(placeGoneTo, line)) return;
    placeGoneTo = line;
    const lines = field.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    field.focus();
    field.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    field.scrollTop = (field.scrollHeight * (line - 4)) / lines.length;
  }

  function takeText() {
    if (!isTyped()) return;
    const before = source.text;
    source.text = field.value;
    act(source.action, [before, field.value]).then(showText);
  }

  document.addEventListener("focusout", takeText);
  window.addEventListener("popstate", takeText);
  window.addEventListener("beforeunload", (event) => isTyped() && event.preventDefault());
})();
