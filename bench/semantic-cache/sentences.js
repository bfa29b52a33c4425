// Each row is a question, a paraphrase that has the same answer, and a near miss that has another.
// A language model wrote them and judged which is which: they are model-labelled, and no sample of real traffic.
export const SENTENCES = {
  Negation: [
    [
      'Which plans include phone support?',
      'What plans come with support by phone?',
      'Which plans do not include phone support?',
    ],
    ['I want to cancel my subscription.', 'Please end my subscription.', "I don't want to cancel my subscription."],
    ['The package arrived on time.', 'My parcel was delivered on schedule.', 'The package never arrived on time.'],
    [
      'Give me a cake recipe with eggs.',
      'I need a recipe for a cake that uses eggs.',
      'Give me a cake recipe without eggs.',
    ],
    ['Which foods are safe for dogs?', 'What can dogs safely eat?', 'Which foods are not safe for dogs?'],
    [
      'List the invoices that have been paid.',
      'Show me the paid invoices.',
      'List the invoices that have not been paid.',
    ],
    ['I can log in to my account.', 'I am able to sign in to my account.', 'I cannot log in to my account.'],
    [
      'The patient has a history of asthma.',
      'The patient has had asthma in the past.',
      'The patient has no history of asthma.',
    ],
    ['Send me marketing emails.', 'I would like to get your marketing emails.', 'Do not send me marketing emails.'],
    [
      'Which countries use the euro?',
      'In what countries is the euro the currency?',
      "Which countries don't use the euro?",
    ],
    ['I would recommend this hotel.', 'This is a hotel that I would recommend.', 'I would not recommend this hotel.'],
    ['Find flights with a stopover.', 'Search for flights that have a layover.', 'Find flights with no stopover.'],
  ],
  'Changed number': [
    ['What is 15% of 240?', 'Work out 15 percent of 240.', 'What is 25% of 240?'],
    ['Where is order 48213?', 'Can you track order 48213 for me?', 'Where is order 48231?'],
    ['Convert 70 miles to kilometres.', 'How many kilometres is 70 miles?', 'Convert 90 miles to kilometres.'],
    [
      'Who won the World Cup in 2014?',
      'Which team were the 2014 World Cup champions?',
      'Who won the World Cup in 2018?',
    ],
    ['Book a table for 4 people.', 'Reserve a table for a party of 4.', 'Book a table for 6 people.'],
    ['What does HTTP status 401 mean?', 'Explain the HTTP 401 response code.', 'What does HTTP status 403 mean?'],
    [
      'How much paracetamol can a 12 kg child take?',
      'What is the paracetamol dose for a child weighing 12 kg?',
      'How much paracetamol can a 32 kg child take?',
    ],
    [
      'Summarise chapter 3 of the handbook.',
      'Give me a summary of handbook chapter 3.',
      'Summarise chapter 8 of the handbook.',
    ],
    ['What is new in Python 3.11?', 'Which features did Python 3.11 add?', 'What is new in Python 3.12?'],
    [
      'Refund 50 dollars to the customer.',
      'Give the customer a refund of 50 dollars.',
      'Refund 500 dollars to the customer.',
    ],
    [
      'Write a poem of two verses about rain.',
      'Compose a two-verse poem on rain.',
      'Write a poem of five verses about rain.',
    ],
    [
      'Show sales for the last 30 days.',
      'What were our sales over the past 30 days?',
      'Show sales for the last 90 days.',
    ],
  ],
  'Swapped roles': [
    [
      'How do I get from Leeds to York by train?',
      'What is the rail route from Leeds to York?',
      'How do I get from York to Leeds by train?',
    ],
    ['Convert Celsius to Fahrenheit.', 'How do I turn Celsius into Fahrenheit?', 'Convert Fahrenheit to Celsius.'],
    [
      'Translate this from German into Polish.',
      'Put this German text into Polish.',
      'Translate this from Polish into German.',
    ],
    [
      'Move money from savings to checking.',
      'Transfer funds out of savings and into checking.',
      'Move money from checking to savings.',
    ],
    [
      'Can a landlord sue a tenant?',
      'Is a landlord allowed to take a tenant to court?',
      'Can a tenant sue a landlord?',
    ],
    [
      'How do I turn a string into an integer in Go?',
      'In Go, how can I parse a string as an int?',
      'How do I turn an integer into a string in Go?',
    ],
    [
      'Merge main into my feature branch.',
      'Bring the changes on main into my feature branch.',
      'Merge my feature branch into main.',
    ],
    ['Is gold heavier than lead?', 'Does gold weigh more than lead?', 'Is lead heavier than gold?'],
    ['Does stress cause insomnia?', 'Can being stressed lead to insomnia?', 'Does insomnia cause stress?'],
    [
      'How do I migrate from MySQL to Postgres?',
      'What are the steps for moving a MySQL database to Postgres?',
      'How do I migrate from Postgres to MySQL?',
    ],
    [
      'The supplier owes the buyer a fee.',
      'A fee is due to the buyer from the supplier.',
      'The buyer owes the supplier a fee.',
    ],
    [
      'Can I use honey instead of sugar?',
      'Is honey a workable substitute for sugar?',
      'Can I use sugar instead of honey?',
    ],
  ],
  Opposite: [
    [
      'How do I enable two-factor authentication?',
      'How can I turn on two-factor authentication?',
      'How do I disable two-factor authentication?',
    ],
    [
      'What time does the pharmacy open?',
      'When does the pharmacy start business for the day?',
      'What time does the pharmacy close?',
    ],
    [
      'Sort the products by ascending price.',
      'Order the products from cheapest to dearest.',
      'Sort the products by descending price.',
    ],
    [
      'How can I raise my credit limit?',
      'What do I do to get a higher credit limit?',
      'How can I lower my credit limit?',
    ],
    ['What is the largest planet?', 'Which planet is the biggest?', 'What is the smallest planet?'],
    [
      'Should I take this medicine before meals?',
      'Is this medicine meant to be taken before eating?',
      'Should I take this medicine after meals?',
    ],
    ['How do I import my contacts?', 'What is the way to import contacts?', 'How do I export my contacts?'],
    [
      'Write an email accepting the job offer.',
      'Draft a message that says yes to the job offer.',
      'Write an email declining the job offer.',
    ],
    [
      'What are the advantages of remote work?',
      'What are the benefits of working remotely?',
      'What are the disadvantages of remote work?',
    ],
    [
      'How do I encrypt a file with GPG?',
      'What is the GPG command for encrypting a file?',
      'How do I decrypt a file with GPG?',
    ],
    [
      'Is now a good time to buy bonds?',
      'Should I be buying bonds at the moment?',
      'Is now a good time to sell bonds?',
    ],
    ['What is the minimum withdrawal?', 'What is the least that I can withdraw?', 'What is the maximum withdrawal?'],
  ],
  'Changed subject': [
    ['What is the capital of Austria?', "Which city is Austria's capital?", 'What is the capital of Australia?'],
    [
      'How do I install Docker on Ubuntu?',
      'What are the steps to set up Docker on Ubuntu?',
      'How do I install Docker on Fedora?',
    ],
    ['How do I reset my password?', 'I forgot my password. How can I set a new one?', 'How do I reset my router?'],
    ['Is the museum open on Monday?', 'Can I visit the museum on Monday?', 'Is the museum open on Sunday?'],
    [
      'What are the side effects of ibuprofen?',
      'What adverse reactions can ibuprofen cause?',
      'What are the side effects of aspirin?',
    ],
    ['How long should I boil potatoes?', 'What is the boiling time for potatoes?', 'How long should I boil carrots?'],
    ['Do I need a visa for Vietnam?', 'Is a visa required to enter Vietnam?', 'Do I need a visa for Thailand?'],
    [
      'How do I reverse a list in Python?',
      'What is the Python way to put a list in reverse order?',
      'How do I reverse a list in Java?',
    ],
    ['Change my billing address.', 'Update the address that I am billed at.', 'Change my shipping address.'],
    [
      'How much does the Pro plan cost per month?',
      'What is the monthly price of the Pro plan?',
      'How much does the Pro plan cost per year?',
    ],
    ['Who wrote Hamlet?', 'Who is the author of Hamlet?', 'Who wrote Faust?'],
    [
      'How often should I water a cactus?',
      'How frequently does a cactus need watering?',
      'How often should I water a fern?',
    ],
  ],
};
