// An upload is measured before it is sent, since the server can only cut off one that is too large.
window.dash_clientside = Object.assign(window.dash_clientside || {}, {
  upload: {
    forward(contents, names, limit) {
      if (!contents || contents === window.lastUpload) return window.dash_clientside.no_update;
      window.lastUpload = contents;
      const encoded = contents.map((each) => each.slice(each.indexOf(",") + 1 || each.length));
      const size = encoded.reduce((sum, each) => sum + (each.length * 3) / 4, 0);
      // Cleared, so that the same file can be tried again.
      window.dash_clientside.set_props("upload", { contents: null });
      return { size, names, contents: size > limit ? [] : encoded, at: Date.now() };
    },
  },
});
