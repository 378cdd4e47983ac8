openapi: 3.0.3
info: {title: Styles, version: "1"}
components:
  schemas:
    List: {type: array, items: {type: string}}
    Point: {type: object, required: [x, y], properties: {x: {type: integer}, y: {type: integer}}}
    Note:
      type: object
      required: [id, text]
      properties:
        id: {type: string, readOnly: true}
        text: {type: string}
        due: {type: string, format: date, nullable: true}
        amount: {type: number, minimum: 0, exclusiveMinimum: true}
paths:
  /simple/{one}/{list}/{point}:
    get:
      operationId: simple
      parameters:
        - {name: one, in: path, required: true, schema: {type: string}}
        - {name: list, in: path, required: true, schema: &list {$ref: "#/components/schemas/List"}}
        - {name: point, in: path, required: true, explode: true, schema: &point {$ref: "#/components/schemas/Point"}}
      responses: &ok {"200": {description: Done.}}
  /label/{one}/{list}/{point}:
    delete:
      operationId: label
      parameters:
        - {name: one, in: path, required: true, style: label, schema: {type: integer}}
        - {name: list, in: path, required: true, style: label, explode: true, schema: *list}
        - {name: point, in: path, required: true, style: label, schema: *point}
      responses: *ok
  /matrix/{one}/{list}/{point}:
    post:
      operationId: matrix
      parameters:
        - {name: one, in: path, required: true, style: matrix, schema: *list}
        - {name: list, in: path, required: true, style: matrix, explode: true, schema: *list}
        - {name: point, in: path, required: true, style: matrix, explode: true, schema: *point}
      responses: *ok
  /query:
    get:
      operationId: query
      parameters:
        - {name: "since>", in: query, required: true, schema: {type: string}}
        - {name: each, in: query, required: true, schema: *list}
        - {name: commas, in: query, required: true, explode: false, schema: *list}
        - {name: spaces, in: query, required: true, style: spaceDelimited, schema: *list}
        - {name: pipes, in: query, required: true, style: pipeDelimited, schema: *list}
        - {name: spread, in: query, required: true, schema: *point}
        - {name: flat, in: query, required: true, explode: false, schema: *point}
        - {name: deep, in: query, required: true, style: deepObject, explode: true, schema: *point}
        - {name: json, in: query, required: true, content: {application/json: {schema: *point}}}
        - {name: X-Trace, in: header, schema: {type: string}}
      responses: *ok
  /notes/{text}:
    put:
      operationId: json
      parameters:
        - {name: text, in: path, required: true, schema: {type: string}}
        - {name: text, in: query, required: true, schema: {type: boolean}}
      requestBody: {required: true, content: {application/xml: {}, application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
      responses: *ok
  /list:
    post:
      operationId: list
      requestBody: {required: true, content: {application/json: {schema: *list}}}
      responses: *ok
  /form:
    post:
      operationId: form
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, required: [text, each, pipes], properties: {text: {type: string}, each: *list, pipes: *list}}
            encoding: {pipes: {style: pipeDelimited, explode: false}}
      responses: *ok
  /multipart:
    post:
      operationId: multipart
      requestBody: {required: true, content: {multipart/form-data: {schema: {type: object, required: [text], properties: {text: {type: string}}}}}}
      responses: *ok
  /text:
    post:
      operationId: text
      requestBody: {required: true, content: {text/plain: {schema: {type: string}}}}
      responses: *ok
