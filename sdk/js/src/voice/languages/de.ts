export default {
  starting: "Startet",
  listening: "Hört zu",
  hearing: "Hört Sie",
  waiting: "Wartet",
  thinking: "Denkt nach",
  speaking: "Spricht",
  muted: "Stumm",
  listeningHint: "Sprechen Sie einfach. Sie können jederzeit unterbrechen.",
  waitingHint: "Ihre Worte werden gesendet, sobald diese Antwort endet.",
  mutedHint: "Sie sind nur zu hören, solange Sie die Sprechtaste halten.",
  hold: "Sprechtaste",
  mute: "Stumm",
  skip: "Vorlesen beenden",
  end: "Sprachmodus ausschalten",
  start: "Starten",
  browserHears: "Ihr Browser erkennt Ihre Sprache und sendet den Ton möglicherweise an seinen Hersteller.",
  browserSpeaks:
    "Ihr Browser liest die Antworten vor und sendet ihren Text möglicherweise an seinen Hersteller.",
  again: "Das hat sich mit der Stimme des Assistenten überschnitten. Bitte sagen Sie es noch einmal.",
  notHeard: "Das konnte nicht transkribiert werden. Sagen Sie es noch einmal oder tippen Sie es.",
  noSound: "Die Antwort konnte nicht vorgelesen werden. Sie steht in der Unterhaltung.",
  denied:
    "Das Mikrofon ist blockiert. Erlauben Sie es neben der Adressleiste für diese Website und versuchen Sie es erneut.",
  missing: "Kein Mikrofon gefunden. Schließen Sie eines an und versuchen Sie es erneut.",
  taken:
    "Das Mikrofon ließ sich nicht öffnen. Schließen Sie andere Apps, die es nutzen, und versuchen Sie es erneut.",
  insecure: "Der Sprachmodus braucht eine sichere Seite. Öffnen Sie diese mit https:// oder tippen Sie.",
  noRecognition:
    "Die Spracherkennung dieses Browsers ist nicht verfügbar. Nutzen Sie einen anderen Browser oder tippen Sie.",
  broken: "Der Sprachmodus konnte nicht starten. Versuchen Sie es erneut oder tippen Sie.",
};
