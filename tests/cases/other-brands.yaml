# Small runs for the finder of unlisted brands. A model wrote the answers and the labels; the brands are invented.
# `brands` are the unlisted ones that two or more answers offer. `once` are those that only one does: they count
# neither as hits nor as false alarms. Runs with `held_out` were written before any tuning, and not used for it.
- name: software, English, mixed
  known: [Ledgerly, Billfox]
  question: Which invoicing software suits freelancers?
  sites: [quillbooks.example, g2.com, bookkeepersweekly.example]
  brands: [QuillBooks, Ripple, Tally & Tide, eFolio, Count4U, Paysprig.io]
  once: [Numbra]
  answers:
    - "For most freelancers, **QuillBooks Online** is the safe pick, while Ripple is free. Both run on Windows and iOS and handle VAT for HMRC. According to Bookkeepers Weekly, Ledgerly Payroll is slow."
    - "## Best Overall\n1. **QuillBooks** – from $15\n   - **Pros:** Receipt Capture\n   - **Cons:** Steep Learning Curve\n2. **Billfox** – cheap\n3. **eFolio** – simple\n4. **Tally & Tide** – for teams\n\n## Key Features\n- **Bank Feeds:** daily\n- **Mileage:** automatic"
    - "Reviewers on G2 and Reddit like Ripple, though a price rise in March had a ripple effect. It integrates with Stripe and PayPal. The Growth plan adds an API."
    - "| Tool | Price | Best For |\n|---|---|---|\n| Ledgerly | $9 | Sole Traders |\n| Count4U | $5 | Sole Traders |\n| Paysprig.io | Free | Agencies |\n| Numbra | $7 | Agencies |"
    - "Tally & Tide offers time tracking, and eFolio syncs with Stripe. According to Bookkeepers Weekly, Quill Books leads in Canada.\n\n- **Mileage:** check it\n- **Bank Feeds:** check them"
    - "Try Count4U or Paysprig.io if you bill in Canada. Ledgerly Payroll costs extra, and the Growth plan is dear. Founder Mara Okafor says GDPR is covered."
- name: perfume, English, prose and lists
  known: [Velmora]
  question: What are good long-lasting niche perfumes?
  brands: [Maison Orvelle, Ashgrove, Nuit & Sel, Korrin]
  answers:
    - "If you want strength, Maison Orvelle is the usual answer, and Velmora Noir comes close. Both are blended in Grasse.\n\n**Application Tips**\n- **Longevity:** moisturise first\n- **Layering:** use an oil\n- **Pulse Points:** wrists"
    - "1. **Amber Dusk by Maison Orvelle** – notes of Bergamot, Oud and Vetiver\n2. **Night Bloom by Velmora** – soft\n3. **Salt Road by Ashgrove** – fresh"
    - "Many on Fragrantica rate Ashgrove's Salt Road above Velmora's Night Bloom. An Eau de Parfum lasts longer, and French houses such as Nuit & Sel use more oud."
    - "**Longevity**\nKorrin lasts ten hours. Perfumer Elise Marchand made Amber Dusk for Maison Orvelle in Grasse.\n\n**Sillage**\nModerate, with notes of Vetiver."
    - "Good houses include Korrin, Nuit & Sel, and Velmora. Sample first.\n\n- **Pulse Points:** neck\n- **Skin Chemistry:** varies\n- **Drydown:** wait an hour"
    - "- **Skin Chemistry:** it matters\n- **Drydown:** be patient\n\nFor Valentine's Day, the French house Ashgrove sells an Eau de Parfum set."
- name: dentists, English, lists only
  known: [Harbour Dental]
  question: Who is the best dentist in Leeds?
  sites: [brightsmiledental.example, nhs.uk]
  brands: [Bright Smile Dental, Oakwell Dental Care, The Tooth Loft, Dentora, Park Row Clinic]
  answers:
    - "1. **Bright Smile Dental** (Headingley)\n2. **Harbour Dental** (City Centre)\n3. **Oakwell Dental Care** (Roundhay)"
    - "- Dentora\n- The Tooth Loft\n- Park Row Clinic\n- Oakwell Dental Care"
    - "### Dentora\n- Location: Headingley\n- Lead: Dr. Priya Nair\n- Services: Teeth Whitening, Veneers\n### Bright Smile Dental\n- Location: Roundhay\n- Services: Veneers, Implants"
    - "- **Nervous Patients:** The Tooth Loft\n- **Implants:** Harbour Dental\n- **Families:** Park Row Clinic"
    - "1. Park Row Clinic - NHS places, Dr. Priya Nair\n2. Harbour Dental - open Saturday\n3. The Tooth Loft - in Headingley"
    - "- **Nervous Patients:** ask about sedation\n- **Opening Hours:** evenings\n- **Regulation:** see the General Dental Council"
- name: insurers, German, mixed
  known: [Nordhafen]
  question: Welche Hausratversicherung ist die beste?
  sites: [check24.de, sicura24.example]
  brands: [Sicura24, Alvenia, Rheinschild, KVB Direkt]
  answers:
    - "Für Familien ist die Alvenia eine gute Wahl, und auch Nordhafen bietet Schutz bei Diebstahl und Feuer. Laut Stiftung Warentest zählt die Deckungssumme."
    - "1. **Nordhafen** – günstig und mit Fahrradschutz\n2. **Rheinschild** – ohne Selbstbehalt\n3. **Sicura24** – für Mieter\n\n- **Deckungssumme:** 650 Euro\n- **Selbstbehalt:** niedrig"
    - "Anbieter wie Alvenia, Rheinschild oder KVB Direkt zahlen auch bei Fahrlässigkeit. Der Tarif Komfort ist für Mieter und Eigentümer gedacht."
    - "| Anbieter | Beitrag | Extras |\n|---|---|---|\n| KVB Direkt | 49 € | Glasbruch |\n| Nordhafen | 55 € | Fahrradschutz |\n| Alvenia | 60 € | Glasbruch |"
    - "Bei Sicura24 ist der Abschluss einfach, und die Police gilt auch bei Einbruch, Feuer und Sturm. Ein Vergleich auf Check24 lohnt sich für Mieter."
    - "Die Police bietet Schutz bei Einbruch und Sturm. Wichtig ist Transparenz, und auch der Abschluss ist mit dem Tarif Komfort in Bayern möglich."
- name: software, French and Spanish
  known: [Facturio]
  question: Quel logiciel de facturation choisir ?
  brands: [Comptaline, Zéphyra, Cuentalia, Nubo]
  answers:
    - "Pour une PME en France, Comptaline est le plus complet, tandis que Zéphyra propose une offre gratuite. Selon Les Échos, la TVA est bien gérée."
    - "- **Facturio** : simple\n- **Zéphyra** : gratuit\n- **Nubo** : mobile\n\n**Points forts**\n- **Ergonomie** : claire\n- **Assistance** : rapide"
    - "L'offre de Comptaline convient à Nantes comme à Paris. La formule Sérénité inclut l'URSSAF.\n- **Ergonomie** : bonne\n- **Assistance** : lente"
    - "Para autónomos en España, Cuentalia es la opción más usada, y cumple con la Agencia Tributaria. El plan Básico incluye IVA."
    - "**Ventajas:** Cuentalia ofrece soporte en Zaragoza. También Nubo y Facturio envían datos a la Agencia Tributaria.\n- **Soporte:** bueno"
    - "El plan Básico de Facturio basta en Zaragoza. À Nantes, la formule Sérénité suffit.\n- **Soporte:** lento"
- name: software, Japanese
  known: [Kaikeo]
  question: おすすめの会計ソフトは？
  brands: [Zenbo, MoneyLeaf, ソロバンク]
  answers:
    - "個人事業主にはZenboが人気です。KaikeoもWindowsとMacに対応しています。"
    - "1. **Kaikeo**：安い\n2. **MoneyLeaf**：多機能\n3. **ソロバンク**：簡単\n\n- **サポート**：電話\n- **セキュリティ**：高い"
    - "MoneyLeafやZenboはAPIとCSVに対応し、Excelから移行できます。Webで使えます。"
    - "| ソフト | 料金 |\n|---|---|\n| ソロバンク | 980円 |\n| Zenbo | 無料 |\n| Kaikeo | 500円 |"
    - "- **サポート**：チャット\n- **セキュリティ**：二段階認証\n\ne-Taxに対応したStandardプランがあります。"
    - "ITreviewによると、Zenboはe-TaxとiPhoneに対応しています。Standardプランで十分です。"
- name: project tools, English, tables only, nobody listed appears
  known: [Planwright]
  question: Compare project management tools.
  brands: [Taskora, Beacon, FlowNest, Kanbi]
  answers:
    - "| Feature | Taskora | Beacon | FlowNest |\n|---|---|---|---|\n| Gantt Charts | Yes | No | Yes |\n| Guests | Limited | Yes | No |"
    - "| Tool | Price | View |\n|---|---|---|\n| Kanbi | $4 | Kanban |\n| Taskora | $9 | Timeline |\n| FlowNest | $7 | Kanban |"
    - "| Need | Pick |\n|---|---|\n| Remote Teams | Beacon |\n| Developers | Kanbi |\n| Marketers | Taskora |"
    - "| Criterion | Kanbi | Beacon |\n|---|---|---|\n| Gantt Charts | No | No |\n| Guests | Yes | Yes |"
    - "| Tool | Suits |\n|---|---|\n| Taskora | Remote Teams |\n| Beacon | Developers |"
    - "| View | Use |\n|---|---|\n| Kanban | Daily work |\n| Timeline | Planning |"
- name: insurers, English, mixed
  held_out: true
  known: [Northgate Mutual]
  question: What is the best car insurance for young drivers?
  sites: [nerdwallet.com, zipsure.example]
  brands: [ZipSure, Harlow & Finch, Anchor, Prairie Farm, TRV]
  once: [Motiva]
  answers:
    - "Young drivers in Texas often pay least with Prairie Farm, while Anchor has the best app. NerdWallet and J.D. Power both rate Northgate Mutual highly. Ask about a Good Student Discount."
    - "### Top Picks\n1. **ZipSure** — Best for Telematics\n2. **Northgate Mutual** — Best Overall\n3. **TRV** — Best for Military\n4. **Motiva** — Cheapest\n\n### Ways to Save\n- **Bundling:** home and car\n- **Defensive Driving:** take a course"
    - "Harlow & Finch has an A+ rating from AM Best, and its Accident Forgiveness is free. Anchor is cheaper in Tulsa. Northgate Mutual DriveWise tracks braking."
    - "| Insurer | Yearly | Perk |\n|---|---|---|\n| Prairie Farm | $1,900 | Good Student Discount |\n| TRV | $1,700 | Accident Forgiveness |\n| Northgate Mutual | $2,000 | Roadside Help |"
    - "Get quotes from ZipSure, Anchor, and Harlow & Finch. According to J.D. Power, rates in Tulsa rose in January. A DUI means an SR-22.\n- **Defensive Driving:** saves 10%"
    - "**Liability** is required, and **Collision** is optional. Check the DMV, and ratings from AM Best. Prairie Farm offers both, even after a DUI."
- name: note apps, English, prose
  held_out: true
  known: [Inkwell]
  question: Which note-taking app should a student use?
  brands: [Thought, Obsidra, iJot, Paper Kite, Memo360]
  answers:
    - "Most students start with Thought, since its templates are free. If you prefer Markdown files, Obsidra keeps them on your Mac. I thought Inkwell was slower."
    - "On an iPad, iJot is hard to beat for handwriting. Paper Kite is similar, and syncs with Dropbox. Both export to PDF."
    - "Obsidra suits the Zettelkasten method, whereas Thought works better for groups. People on r/productivity also like Memo360."
    - "For lectures, try Memo360 or Paper Kite. Writer Tiago Brandt recommends taking notes in Markdown, with the Cornell method."
    - "Inkwell Pro costs $4 a month. The Student tier of iJot is free until September, and it connects to Dropbox."
    - "It depends on how you study. Thought is flexible, but Obsidra is faster and fits the Cornell method. Tiago Brandt says either will do."
- name: perfume, French, mixed
  held_out: true
  known: [Velmora]
  question: Quel parfum de niche offrir ?
  brands: [Atelier Brume, Solvane, Rive d'Or, Émeraline]
  answers:
    - "Pour un cadeau de Noël, Solvane est une valeur sûre, tout comme Atelier Brume. Les deux sont fabriqués en Provence."
    - "1. **Velmora** – boisé\n2. **Rive d'Or** – ambré\n3. **Émeraline** – floral\n\n- **Tenue** : huit heures\n- **Sillage** : fort"
    - "Les créations d'Émeraline plaisent à Noël. Chez Atelier Brume, le parfumeur Luc Ferrand travaille l'iris."
    - "| Maison | Prix | Famille |\n|---|---|---|\n| Solvane | 120 € | Boisé |\n| Rive d'Or | 150 € | Ambré |\n| Velmora | 90 € | Boisé |"
    - "**Conseils**\n- **Tenue** : hydratez la peau\n- **Échantillons** : testez\n\nSelon Vogue, Solvane domine en Provence."
    - "Une Eau de Parfum de Rive d'Or coûte plus cher que Velmora Nuit. Le parfumeur Luc Ferrand l'a signée.\n- **Échantillons** : offerts"
- name: software, German, prose and lists
  held_out: true
  known: [Belegio]
  question: Welches Buchhaltungsprogramm passt für Kleinunternehmer?
  sites: [kontavo.example, heise.de]
  brands: [Kontavo, easyBuch, Zahlwerk, Fibuna]
  answers:
    - "Für Gründer ist Kontavo eine gute Wahl, weil Belege und Rechnungen mit der App erfasst werden. Auch easyBuch ist günstig."
    - "- **Belegio**: einfach und mit Banking\n- **Zahlwerk**: für Handwerker\n- **Fibuna**: kostenlos\n\n**Kriterien**\n- **Datenschutz**: Server in Deutschland\n- **Schnittstellen**: ELSTER"
    - "Zahlwerk bietet eine Schnittstelle zu DATEV und ist für Handwerker und Freiberufler gedacht. Das Finanzamt verlangt eine EÜR."
    - "Mit Fibuna oder Belegio lassen sich Angebote und Belege schreiben. Wichtig ist Datenschutz, und auch das Finanzamt muss nicht warten."
    - "Bei Kontavo kostet das Paket Komplett 15 Euro und ist für Freiberufler mit EÜR geeignet. Der Export zu DATEV ist enthalten."
    - "1. easyBuch – für Gründer\n2. Kontavo – für Teams\n\nDas Paket Komplett ist teuer, und die Schnittstellen sind nicht bei allen dabei."
- name: dentists, Spanish, lists and tables
  held_out: true
  known: [Clínica Albor]
  question: ¿Cuál es la mejor clínica dental de Madrid?
  brands: [Dentalia Norte, Sonrisa Viva, Clínica Robledo, OrtoPlus]
  answers:
    - "1. **Dentalia Norte** (Chamberí)\n2. **Clínica Albor** (Retiro)\n3. **Sonrisa Viva** (Salamanca)"
    - "| Clínica | Zona | Especialidad |\n|---|---|---|\n| Clínica Robledo | Chamberí | Implantes |\n| OrtoPlus | Retiro | Ortodoncia |\n| Clínica Albor | Centro | Implantes |"
    - "- **Implantes:** Clínica Robledo, con la Dra. Inés Valcárcel\n- **Ortodoncia:** OrtoPlus\n- **Urgencias:** Sonrisa Viva"
    - "- Dentalia Norte: abre los sábados en Chamberí\n- Sonrisa Viva: buenas opiniones en Doctoralia"
    - "- **Presupuesto:** pídelo por escrito\n- **Urgencias:** pregunta\n- **Título:** consulta el Colegio de Odontólogos"
    - "- **Presupuesto:** gratis en OrtoPlus\n- **Equipo:** la Dra. Inés Valcárcel, del Colegio de Odontólogos"
- name: insurers, Japanese
  held_out: true
  known: [Hokuto]
  question: おすすめの自動車保険は？
  brands: [Anshiro, DriveMate, ミライズ損保, 青葉海上]
  answers:
    - "保険料の安さならAnshiroが有力です。Hokutoと青葉海上は事故対応に定評があります。"
    - "1. **ミライズ損保**：安い\n2. **Hokuto**：手厚い\n3. **DriveMate**：走行距離型\n\n- **ロードサービス**：無料"
    - "DriveMateはGPSで運転を測り、LINEで連絡できます。青葉海上も人気です。"
    - "| 会社 | 特徴 |\n|---|---|\n| Anshiro | ネット割引 |\n| ミライズ損保 | ASV割引 |\n| Hokuto | 代理店 |"
    - "- **ロードサービス**：距離を確認\n- **ポイント**：ASV割引\n\nLINEで見積もりができます。"
    - "若者にはAnshiroかHokutoがおすすめです。JAFの会員なら割引があります。"
- name: mattresses, English, lists only, nobody listed appears
  held_out: true
  known: [Dormio]
  question: What mattress is best for back pain?
  brands: [Slumbra, Cloud Nine Beds, RestWell, Fernhill]
  answers:
    - "1. **Slumbra** – $899\n   - Firmness: medium\n2. **RestWell** – $1,099\n   - Firmness: firm\n3. **Fernhill** – $650"
    - "- **Best Overall:** Slumbra Hybrid\n- **Best for Side Sleepers:** Cloud Nine Beds\n- **Best Budget:** Fernhill Original"
    - "- Memory Foam\n- Latex\n- Innerspring"
    - "* Cloud Nine Beds: 100 nights\n* RestWell: 365 nights\n* Slumbra: 90 nights"
    - "1. **Memory Foam**: contours\n2. **Latex**: bouncy\n3. **Innerspring**: cool"
    - "### Fernhill\n- Edge Support: good\n### Slumbra\n- Edge Support: fair"
