// Keeps the dashboard's page fresh, and says so when it cannot.
"use strict";

const REFRESH_MS = 2000;

async function refresh() {
  // A redraw would drop the selection of someone who is copying.
  if (!document.hidden && getSelection().isCollapsed) {
    try {
      const response = await fetch(`page.json${location.search}`);
      const page = await response.json();
      const { scrollX, scrollY } = window;
      showPage(page);
      scrollTo(scrollX, scrollY);
    } catch {
      d3.select("main > p").style("color", "#c9414f").attr("role", "alert")
        .text("The node does not answer, so these figures are old.");
    }
  }
  setTimeout(refresh, REFRESH_MS);
}

setTimeout(refresh, REFRESH_MS);
