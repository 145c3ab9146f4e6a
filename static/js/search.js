// Where the facets have no column of their own, each is a menu above the hits.

const narrow = matchMedia("(max-width: 1000px)");
const facets = [...document.querySelectorAll(".facets details")];

function arrange() {
  for (const facet of facets) {
    facet.name = narrow.matches ? "facet" : "";
    facet.open = !narrow.matches;
  }
}

narrow.addEventListener("change", arrange);
arrange();

document.addEventListener("click", (event) => {
  for (const facet of facets) {
    if (narrow.matches && !facet.contains(event.target)) facet.open = false;
  }
});
