"""What a build is told besides the catalog: rules, real calls, workflows and a model's answers."""
