// Package ui is the dashboard's shell: routing with rights, the layout, and the components that pages share.
//
// A package of pages registers each route with the right that it needs:
//
//	//go:embed registry.css
//	var css []byte
//	var style = ui.NewAsset("registry.css", css)
//
//	func Routes(router *ui.Router) {
//		router.Get("/apps/{app}/registry", accounts.View, func(r *ui.Request) error {
//			return r.Page(ui.Page{Title: "Registry", Assets: []ui.Asset{style}}, table(r.App))
//		})
//		router.Post("/apps/{app}/registry/reset", accounts.Steer, func(r *ui.Request) error {
//			// Change something through r.Apps, as r.Actor.Name. A *fault.Error becomes an error page.
//			return r.Done("Reset.", r.Path("registry"))
//		})
//	}
//
// Patterns are those of [http.ServeMux]. Templates reach the request through [From].
//
// # Classes
//
// The content security policy allows no style attribute and no inline script. Besides the
// components, assets/ has the colour and spacing variables and these classes:
//
//	stack, row, row spread, columns   children in a column, a wrapping row, equal columns that wrap
//	toolbar                           a row of fields and buttons, for filters
//	button [primary|danger|quiet] [small]   on a button or a link
//	pad                               the padding of a panel's body
//	facts                             a dl in two columns
//	tabs                              a nav of links; mark one with aria-current
//	muted, small, number, nowrap, visually-hidden
//
// # Behaviour
//
// Everything works without JavaScript. With it, every form that posts is sent in the background. A second press then
// does nothing, and if the answer is an error page, or none comes, the page stays as it is and shows the failure.
// A redirect is followed, and any other answer replaces <main>. Any other form is left to the browser, once Sayso
// is known to answer. These attributes change that:
//
//	data-swap="id id"   on a form: replace only the elements with these ids by those of the answer.
//	                    Focus stays on the same id. An answer that lacks the first id replaces <main>.
//	data-instant        on a form: submit it when a control changes, or a search field is typed in.
//	                    A control whose change fails springs back.
//	data-subject="x"    on a form with a field named revision: once a change to x has been made,
//	                    those to x that wait behind it send the new revision
//	data-wait="180"     on a form: wait this many seconds for the answer, in place of 20
//	data-download       on a button: leave the form to the browser, since the answer is a file
//	data-retype         on a password field that is required only because the server cannot fill it in again
//	data-tick="all"     on a button: tick every box of its panel, or with "none" untick them
//	data-poll="3"       on an element with an id: every 3 seconds, replace it from data-poll-url or
//	                    the page's URL, until the replacement lacks the attribute
//	class="no-script"   shown only without JavaScript, such as an instant form's Save button
package ui
