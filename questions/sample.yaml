name: sample
about: "The questions are model-written, in the way that people search. They are not taken from real searches, and have no reference answers."
groups:
  finance:
    - What did the Federal Reserve decide at its latest meeting, and what reasons did it give?
    - How did Nvidia's most recent quarterly results compare with analysts' expectations?
    - Should I pay off my mortgage early or put the money in an index fund?
    - What are this year's contribution limits for a 401(k) and a Roth IRA?
    - Why do bond prices fall when interest rates rise, and which bonds fall the most?
    - Compare the fees of Stripe, Adyen and PayPal for a small online shop in Europe
  news:
    - Which parts of the EU AI Act apply today, and what is the next deadline?
    - What was agreed at the most recent UN climate conference, and what was left open?
    - Latest news on NASA's Artemis programme
    - Which countries hold national elections in the next six months?
    - What are the biggest antitrust cases against technology companies right now?
    - Which disease outbreaks has the World Health Organization reported this month?
  science:
    - How do GLP-1 drugs cause weight loss, and what is known about their long-term risks?
    - What is the Hubble tension, and what are the leading explanations for it?
    - How strong is the evidence that microplastics harm human health?
    - How does base editing differ from ordinary CRISPR-Cas9 editing?
    - What still stands between fusion experiments and a working power plant?
    - Is the Atlantic overturning circulation slowing down, and how is it measured?
  shopping:
    - Best noise-cancelling headphones for long flights if you wear glasses
    - Which robot vacuum copes best with pet hair and thick rugs?
    - Is a heat pump tumble dryer worth the extra cost over a condenser dryer?
    - What should I check before buying a used electric car?
    - Kindle or Kobo for someone who mostly borrows library books?
    - Which espresso machine and grinder would suit a beginner with a small kitchen?
  code:
    - How do I add an index to a large PostgreSQL table without blocking writes?
    - What is new in the latest stable release of Python, and what might break when I upgrade?
    - Why does my React useEffect run twice in development?
    - How do I recover commits that I lost in a git rebase?
    - My Kubernetes pod is stuck in CrashLoopBackOff. How do I find the cause?
    - When should I use Arc<Mutex<T>> rather than channels in async Rust?
