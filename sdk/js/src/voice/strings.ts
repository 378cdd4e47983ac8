import de from "./languages/de.ts";
import en from "./languages/en.ts";
import es from "./languages/es.ts";
import fr from "./languages/fr.ts";
import it from "./languages/it.ts";
import ja from "./languages/ja.ts";
import ko from "./languages/ko.ts";
import nl from "./languages/nl.ts";
import pt from "./languages/pt.ts";
import zh from "./languages/zh.ts";

/** The name of something that voice mode says on screen. */
export type Phrase = keyof typeof en;

// All but English are model-translated.
const languages: Record<string, typeof en> = { de, en, es, fr, it, ja, ko, nl, pt, zh };

/** Gives the phrases of a locale, or else English ones. */
export function phrasesOf(locale: string): typeof en {
  return languages[new Intl.Locale(locale).language] ?? en;
}
