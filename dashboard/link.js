// A link has its token in the fragment, which the browser never sends. This script posts the token in a form.
function open() {
  const form = document.getElementById("link");
  if (location.hash.length < 2) return;
  // The answer to an earlier link has taken the form's place.
  if (!form) return location.reload();
  form.elements.token.value = location.hash;
  history.replaceState(null, "", location.pathname);
  form.hidden = true;
  form.submit();
}

open();
addEventListener("hashchange", open);
