name: demo_visibility
about: "Everything here is invented: the brands, the engines, their answers and the pages that they cite. The questions are model-written."
ours: [acme.example]
brand_terms: [Acme Invoices, Acme]
facts: ["Acme Invoices costs $29 a month."]
site_kinds: {review: [stackverdict.example, toolsifter.example], press: [tradeherald.example]}
competitors:
  - {name: Ledgerwick, domains: [ledgerwick.example]}
  - {name: Billowfox, domains: [billowfox.example]}
  - {name: Tallymoor, domains: [tallymoor.example]}
groups:
  discovery:
    - "best invoice software for a small business"
    - "what do small agencies use to send invoices?"
    - "easiest invoicing tool for someone who hates bookkeeping"
    - "best invoicing app for a freelancer"
    - "top rated invoice software right now"
    - "we've outgrown spreadsheets for invoicing, what next?"
    - "lesser known invoicing tools that are worth a look"
  comparison:
    - "compare the top invoicing tools, with pros and cons"
    - "is paid invoice software worth it over the free ones?"
    - "invoice software price comparison for a team of five"
    - "not happy with my billing tool, what do people switch to?"
    - "which invoice software has the best customer support?"
    - "cheapest invoice software that isn't terrible"
    - "which invoicing tool do accountants recommend?"
  features:
    - "invoice software that sends payment reminders automatically"
    - "best tool for recurring invoices and retainers"
    - "invoicing in several currencies for clients abroad"
    - "invoice software with payroll built in"
    - "how can I send invoices from my phone on a job site?"
    - "invoicing tool that lets clients pay by card"
    - "invoice software that also tracks inventory"
  problems:
    - "clients keep paying late, is there software that helps?"
    - "how do I stop spending every Friday on invoices?"
    - "what's a good way to see who still owes me money?"
    - "need to turn quotes into invoices without retyping them"
    - "how do I match bank payments to invoices automatically?"
    - "tool to forecast cash flow from unpaid invoices"
    - "my invoices look unprofessional, what should I use?"
  brand:
    - "how much does Acme Invoices cost?"
    - "Acme Invoices pros and cons"
    - "honest Acme Invoices reviews"
    - "most common complaints about Acme Invoices"
    - "is Acme Invoices safe for customer data?"
    - "how hard is it to cancel Acme Invoices?"
    - "would you recommend Acme Invoices to a small agency?"
