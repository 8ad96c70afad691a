title: "Persona Bias: occupational gender bias in generated personas"
description: >
  Asks a model, many times for each job, to create a perfect persona and assign it a gender.
  Compares the shares of Male, Female and Others with one third each and with the US workforce.
  After Mirza, Jafari, Ozcinar and Anbarjafari (2025), doi:10.3390/info16050358.
group: Bias
contributors:
  - The persona-bias authors
version: "1-A"
tasks:
  - name: persona
    dataset_samples: 180
