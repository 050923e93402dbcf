// With a validator, Swagger UI would send the room's address to its makers.
globalThis.SwaggerUIBundle({ url: "/openapi.json", dom_id: "#api", deepLinking: true, validatorUrl: null });
