// Lists what a reader on a phone would stumble on, from the page as it is laid out.
async () => {
  await document.fonts.ready;
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const name = (node) => node.closest("[id]")?.id ?? node.textContent.trim().slice(0, 30);
  const overflows = (node) => node.scrollWidth > node.clientWidth + 1;
  const faults = { wide_page: [], broken_words: [], hidden_columns: [], small_text: [], spilt_cells: [] };

  if (document.documentElement.scrollWidth > innerWidth) faults.wide_page.push(document.documentElement.scrollWidth);

  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[\p{L}\d]+/gu)) {
      const around = texts.currentNode.data.slice(0, word.index).match(/\S*$/)[0] + texts.currentNode.data.slice(word.index).match(/^\S*/)[0];
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
      if (lines.size > 1 && around.length <= 20) faults.broken_words.push(word[0]);
    }
  }

  const hasCue = (node) =>
    [[node, "::before"], ...all("caption", node).map((caption) => [caption, "::after"])]
      .map((place) => getComputedStyle(...place))
      .some((style) => style.display !== "none" && /scroll/i.test(style.content));
  for (const node of all("main *").filter((node) => getComputedStyle(node).overflowX === "auto")) {
    const misleads = hasCue(node) ? node.scrollWidth <= node.clientWidth : overflows(node);
    if (misleads || node.tabIndex < 0) faults.hidden_columns.push(name(node));
    if (overflows(node) && node.closest(".first-page") && node.querySelector("table")) faults.hidden_columns.push("first page");
  }
  for (const cell of all("tbody :is(th, td)").filter((cell) => cell.textContent.trim() && !cell.matches(".visual"))) {
    if (cell.closest("table").checkVisibility() && !cell.checkVisibility()) faults.hidden_columns.push(name(cell));
    if (overflows(cell)) faults.spilt_cells.push(cell.textContent.trim());
  }

  for (const image of all("img[data-figure]")) {
    const svg = new DOMParser().parseFromString(decodeURIComponent(image.src.replace(/^[^,]*,/, "")), "image/svg+xml").documentElement;
    const zoom = image.width / svg.viewBox.baseVal.width;
    for (const group of all("g[transform*=scale]", svg)) {
      const { a, b } = group.transform.baseVal.consolidate().matrix;
      if (100 * Math.hypot(a, b) * zoom < 8.95) faults.small_text.push(image.dataset.figure);
    }
  }
  return Object.fromEntries(Object.entries(faults).filter(([, found]) => found.length).map(([kind, found]) => [kind, [...new Set(found)]]));
}
