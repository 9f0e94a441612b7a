const domNode = document.getElementById("reference");
// By default Swagger UI shows a badge from its makers' validator.
SwaggerUIBundle({ domNode, url: domNode.dataset.description, validatorUrl: null, deepLinking: true });
