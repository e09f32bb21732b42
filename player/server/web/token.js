// Asks for the token, and opens the same address again with it.

const query = new URLSearchParams(location.search);
document.getElementById("wrong").hidden = !query.has("token");
document.getElementById("entry").onsubmit = (event) => {
  event.preventDefault();
  query.set("token", document.getElementById("token").value);
  location.replace(`?${query}`);
};
