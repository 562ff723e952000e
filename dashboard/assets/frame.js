// The browser's half of dashboard/frame. The address holds all that is chosen. Fields write to it,
// and a panel is asked for again when the address or the workspace no longer fits its drawing.
(() => {
  const POLL_MS = 300;
  const NOTICE_MS = 8000;
  // Browsers refuse to change the address more than ten times a second.
  const ADDRESS_MS = 150;
  // A field hands its text to Dash a moment after the last key.
  const SETTLE_MS = 30;

  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const same = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const otherTabs = new BroadcastChannel("chaintwin");

  // The address

  let address = new URL(location.href);
  let lastWritten = 0;
  let writeTimer = 0;

  const href = () => address.pathname + address.search;
  const textsOf = (key) => (address.searchParams.has(key) ? address.searchParams.getAll(key) : null);
  const goesAlong = (key) => ["scenario", "judged-by", "against"].includes(key) || key.endsWith("results");

  function asTexts(value) {
    const texts = [value ?? ""].flat().map(String);
    return texts.length ? texts : [""];
  }

  function put(url, key, texts) {
    url.searchParams.delete(key);
    for (const text of texts ?? []) url.searchParams.append(key, text);
  }

  function writeAddress(isStep) {
    clearTimeout(writeTimer);
    sessionStorage.setItem(`page ${address.pathname}`, address.search);
    if (!isStep && Date.now() - lastWritten < ADDRESS_MS) {
      writeTimer = setTimeout(writeAddress, ADDRESS_MS);
      return;
    }
    lastWritten = Date.now();
    if (isStep && address.href !== location.href) history.pushState(null, "", address);
    else history.replaceState(null, "", address);
  }

  // A page opens as it was left, with the results and the scenario that are on show now.
  function addressOfPage(path) {
    const url = new URL(path + (sessionStorage.getItem(`page ${path}`) ?? ""), address);
    for (const key of [...url.searchParams.keys(), ...address.searchParams.keys()]) {
      if (goesAlong(key)) put(url, key, textsOf(key));
    }
    url.searchParams.delete("preview");
    return url;
  }

  function go(choices, path = "", isStep = false) {
    const isElsewhere = path !== "" && path !== address.pathname;
    if (isElsewhere) {
      history.replaceState(null, "", address);
      address = addressOfPage(path);
      window.scrollTo(0, 0);
    }
    for (const [key, texts] of Object.entries(choices)) put(address, key, texts);
    writeAddress(isElsewhere || isStep);
    refresh();
  }

  function startAfresh() {
    for (const key of Object.keys(sessionStorage)) {
      if (key.startsWith("page ")) sessionStorage.removeItem(key);
    }
    address.search = "";
    window.scrollTo(0, 0);
  }

  function followLink(link) {
    const url = new URL(link.href);
    const keys = [...url.searchParams.keys()];
    document.body.classList.remove("menu-open");
    showNotice("");
    const choices = Object.fromEntries(keys.map((key) => [key, url.searchParams.getAll(key)]));
    go(choices, url.pathname, true);
    poll();
  }

  // Panels

  let drawings = new Map();
  let revisions = {};
  // A panel may make a field and then leave it out, as with those on how to read a file.
  let placedKeys = [];

  // What has changed since a panel was drawn. Nothing, if it is up to date.
  function changesFor(drawing) {
    const changes = [];
    if (drawing.path !== null && drawing.path !== address.pathname) changes.push(address.pathname);
    const fields = Object.entries(drawing.fields).filter(([, field]) => field.in_address);
    const given = fields.map(([key, field]) => [key, field.given]);
    for (const [key, texts] of [...Object.entries(drawing.choices), ...given]) {
      if (!same(texts, textsOf(key))) changes.push([key, textsOf(key)]);
    }
    for (const [topic, revision] of Object.entries(drawing.revisions)) {
      if (revisions[topic] > revision) changes.push([topic, revisions[topic]]);
    }
    return changes;
  }

  function refresh() {
    const outdated = [...drawings.values()].filter((drawing) => changesFor(drawing).length);
    const ids = new Set(outdated.map((drawing) => drawing.panel));
    for (const drawing of outdated) {
      const changes = changesFor(drawing);
      if (drawing.inside.some((id) => ids.has(id)) || same(changes, drawing.asked)) continue;
      drawing.asked = changes;
      const { name, inside } = drawing;
      const due = { name, inside, arguments: drawing.arguments, href: href(), at: Date.now() };
      setProps({ panel: drawing.panel, part: "due" }, { data: due });
    }
    showPlace();
    const isBusy = outdated.length > 0 || actionsUnderWay > 0;
    document.body.setAttribute("aria-busy", isBusy);
  }

  function showPlace() {
    for (const link of document.querySelectorAll("nav a")) {
      const isHere = link.pathname === address.pathname;
      link.classList.toggle("here", isHere);
      link.ariaCurrent = isHere ? "page" : null;
      if (isHere) document.title = `${link.textContent} · chaintwin`;
    }
  }

  function takeEdit(key, field, texts) {
    field.shown = texts;
    if (!field.in_address) return;
    field.given = texts;
    for (const other of [...address.searchParams.keys()]) {
      if (field.clears.some((start) => other.startsWith(start))) address.searchParams.delete(other);
    }
    put(address, key, texts);
    const isFollowed = [...drawings.values()].some((drawing) => key in drawing.choices);
    writeAddress(field.is_choice && isFollowed);
  }

  function fieldsOnPage() {
    return [...drawings.values()].flatMap((drawing) => Object.entries(drawing.fields));
  }

  // Dash calls this when a panel has been drawn, or a field has changed.
  function observe(records) {
    const isFirst = drawings.size === 0;
    const known = (record) => drawings.get(record.serial) ?? structuredClone(record);
    drawings = new Map(records.map((record) => [record.serial, known(record)]));
    const fields = new Map(fieldsOnPage());
    const placed = window.dash_clientside.callback_context.inputs_list[1];
    placedKeys = placed.map(({ id }) => id.field);
    for (const { id, value } of placed) {
      const field = fields.get(id.field);
      if (field && !same(asTexts(value), field.shown)) takeEdit(id.field, field, asTexts(value));
    }
    refresh();
    if (isFirst) poll();
    document.dispatchEvent(new Event("drawn"));
    return window.dash_clientside.no_update;
  }

  // A click on a point of a figure chooses what the point stands for.
  function pick() {
    const { triggered, triggered_id: graph } = window.dash_clientside.callback_context;
    const picked = triggered[0]?.value?.points[0].customdata;
    if (picked !== undefined) go({ [graph.picks]: asTexts(picked) });
  }

  // The foot of the window

  let noticeTimer = 0;

  function showNotice(text, isFault = false) {
    clearTimeout(noticeTimer);
    setProps("notice-text", { children: text });
    setProps("notice", { hidden: !text, className: isFault ? "strip fault" : "strip" });
    if (text && !isFault) noticeTimer = setTimeout(() => showNotice(""), NOTICE_MS);
  }

  function showBar(id, text, share) {
    setProps(id, { hidden: !text });
    setProps(`${id}-text`, { children: text });
    setProps(`${id}-progress`, { value: 100 * share });
  }

  // The workspace

  let server = "";
  let limit = Infinity;
  let pollTimer = 0;
  let taskSeenRunning = 0;
  let lastTask = null;

  async function post(path, body) {
    const response = await fetch(path, { method: "POST", body });
    if (!response.ok) throw new Error(response.statusText);
    return response.json();
  }

  function showTask(task) {
    const isOld = task.number < lastTask?.number;
    const isLate = task.number === lastTask?.number && task.state === "running" && lastTask.state !== "running";
    if (isOld || isLate || same(task, lastTask)) return;
    lastTask = task;
    const isRunning = task.state === "running";
    showBar("task", isRunning ? task.text : "", task.share ?? 0);
    setProps("failure", { hidden: task.state !== "failed" });
    setProps("failure-text", { children: task.state === "failed" ? task.text : "" });
    if (isRunning) {
      taskSeenRunning = task.number;
      return;
    }
    const isAwaited = sessionStorage.getItem("awaited") === `${server} ${task.number}`;
    if (isAwaited) {
      sessionStorage.removeItem("awaited");
      go(task.choices ?? {});
    }
    const isNews = isAwaited || taskSeenRunning === task.number;
    if (isNews && ["done", "cancelled"].includes(task.state)) showNotice(task.text);
  }

  function takeStatus(status) {
    if (server && server !== status.server) location.reload();
    server = status.server;
    limit = status.limit;
    for (const [topic, revision] of Object.entries(status.revisions)) {
      revisions[topic] = Math.max(revision, revisions[topic] ?? 0);
    }
    if (status.task) showTask(status.task);
    const [slow] = slowActions;
    if (slow) showBar("work", `${slow.label}…`, status.shares[slow.ticket] ?? 0);
    clearTimeout(pollTimer);
    if (slow || lastTask?.state === "running") pollTimer = setTimeout(poll, POLL_MS);
    refresh();
  }

  function sayUnreachable() {
    showBar("task", "", 0);
    showNotice("The dashboard doesn't answer. If it was stopped, start it and reload this page.", true);
  }

  const poll = () => post("/status").then(takeStatus, sayUnreachable);

  // Actions

  let queue = Promise.resolve();
  let actionsUnderWay = 0;
  const slowActions = new Set();

  async function formOf(call, files) {
    await pause(SETTLE_MS);
    const valueOf = (key) => window.dash_component_api.getLayout({ field: key })?.props.value;
    const fields = Object.fromEntries(placedKeys.map((key) => [key, asTexts(valueOf(key))]));
    const form = new FormData();
    form.append("call", new Blob([JSON.stringify({ ...call, fields, href: href() })]));
    for (const file of files) form.append("file", file);
    return form;
  }

  function takeReply(reply, page) {
    if (reply.starts_afresh) startAfresh();
    if (reply.awaited) sessionStorage.setItem("awaited", `${reply.status.server} ${reply.awaited}`);
    if (reply.notice) showNotice(reply.notice, reply.is_fault);
    if (reply.path || page === address.pathname) {
      go(reply.choices, reply.path);
    } else {
      // The user has moved on, and finds the answer on coming back.
      const left = addressOfPage(page);
      for (const [key, texts] of Object.entries(reply.choices)) put(left, key, texts);
      sessionStorage.setItem(`page ${page}`, left.search);
    }
    takeStatus(reply.status);
    otherTabs.postMessage("changed");
    return reply;
  }

  // Does an action after all the quick ones before it, and resolves to its reply.
  function act(name, args = [], { slow = false, files = [], label = "Working" } = {}) {
    const call = { name, arguments: args, label, ticket: String(Math.random()) };
    const page = address.pathname;
    const form = formOf(call, files);
    actionsUnderWay += 1;
    document.body.setAttribute("aria-busy", true);
    showNotice("");
    if (slow || files.length) {
      slowActions.add(call);
      pollTimer = setTimeout(poll, POLL_MS);
    }
    const done = queue
      .then(async () => post("/action", await form))
      .finally(() => {
        actionsUnderWay -= 1;
        if (slowActions.delete(call)) showBar("work", "", 0);
      })
      .then((reply) => takeReply(reply, page), sayUnreachable);
    if (!slow) queue = done;
    return done;
  }

  function chooseFiles(many, then) {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: many });
    input.addEventListener("change", () => {
      const files = [...input.files];
      const size = files.reduce((sum, file) => sum + file.size, 0);
      const megabytes = (bytes) => `${Math.round(bytes / 1e6).toLocaleString("en")} MB`;
      if (size < limit) then(files);
      else showNotice(`That is ${megabytes(size)}, and an upload may have ${megabytes(limit)}.`, true);
    });
    input.click();
  }

  function press(button, clicks) {
    const call = JSON.parse(button.dataset.action);
    const isRepeat = clicks > 1 || button.classList.contains("acting");
    if (isRepeat && !call.repeats) return;
    const run = (files) => {
      button.classList.add("acting");
      const label = button.textContent;
      const done = act(call.name, call.arguments, { slow: call.slow, files, label });
      done.then(() => button.classList.remove("acting"));
    };
    if (call.uploads) chooseFiles(call.uploads === "many", run);
    else run([]);
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    const link = event.target.closest("a[href^='/']:not([download])");
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (button) {
      press(button, event.detail);
    } else if (link && !opensElsewhere) {
      event.preventDefault();
      followLink(link);
    } else if (event.target.closest("#close-notice")) {
      showNotice("");
    } else if (event.target.closest("#menu, .veil")) {
      document.body.classList.toggle("menu-open");
    }
  });

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), textarea");
    if (isTyping || !(event.ctrlKey || event.metaKey)) return;
    const key = event.key.toLowerCase();
    const step = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key];
    if (step) document.getElementById(step)?.click();
  });

  // Enter in a text field presses the main button of its row, if that has just one.
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input:not([aria-haspopup])")) return;
    const row = event.target.closest(".controls");
    const main = row?.querySelectorAll("button[data-action]:not([data-variant])") ?? [];
    if (main.length === 1) main[0].click();
  });

  window.addEventListener("popstate", () => {
    clearTimeout(writeTimer);
    address = new URL(location.href);
    refresh();
  });
  // Files and the model may have changed while the user was elsewhere.
  window.addEventListener("focus", () => server && poll());
  otherTabs.addEventListener("message", () => server && poll());

  window.chaintwin = { act, go, showNotice };
  window.dash_clientside = { ...window.dash_clientside, frame: { observe, pick } };
})();
