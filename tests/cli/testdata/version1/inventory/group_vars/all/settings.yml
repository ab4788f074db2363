names: [one, two]
settings: {a: "1", b: "2"}
