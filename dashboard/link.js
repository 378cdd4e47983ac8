// A link keeps its token in the fragment, out of every request line. This hands it over in a form.
function open() {
  const form = document.getElementById("link");
  if (location.hash.length < 2) return;
  form.elements.token.value = location.hash;
  history.replaceState(null, "", location.pathname);
  form.hidden = true;
  form.submit();
}

open();
addEventListener("hashchange", open);
